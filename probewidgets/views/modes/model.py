"""The cards' view-model."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice

from probewidgets.core.edits import CORRECT, LEAVE_OUT, OVERRULE, UNDO, Edit, in_force
from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.methods.modes import Mode, Modes, naming
from probewidgets.methods.modes.confirming import Confirmation
from probewidgets.methods.modes.conflicts import CONFLICT
from probewidgets.methods.modes.curation import PREFIX
from probewidgets.methods.modes.evidence import Key
from probewidgets.methods.modes.rules import Rule
from probewidgets.methods.modes.state import State
from probewidgets.methods.modes.tables import history_of
from probewidgets.methods.slices.result import KEY as SLICES
from probewidgets.views.cases import MAX_TEXT, attempt_json, in_turn, rate_json, without_quotations
from probewidgets.views.shared import Room
from probewidgets.views.view import Options

MAX_ROOM = 600_000
"""The view-model is sent again after each edit. A live view fetches other cases as needed."""
MAX_QUOTES = 3
MAX_DETAILED = 60
"""Boundaries and contrasts are worked out for this many cards."""


def data(modes: Modes, options: Options) -> Json:
    state = modes._now()
    tested = modes._confirmations(state)
    shown = [mode for mode in state.modes.values() if mode.size or mode._card.pinned]
    keys = [*chain.from_iterable(mode._card.members for mode in shown), *state.curation.unassigned]
    number = {key: at for at, key in enumerate(keys)}
    room = min(options.room, MAX_ROOM)
    # At most a third of the room goes to contrasts.
    pairs = _pairs(list(_paired(shown[:MAX_DETAILED], room // 3)))
    cards: list[Json] = [
        _card(mode, options.texts)
        | {"note_parts": _note_parts(mode, state, options.texts)}
        | {"suggested": [number[key] for key in mode._card.suggested]}
        | _boundaries(
            mode,
            tested.get(mode.id, ()),
            options.texts,
            detailed=rank < MAX_DETAILED and mode.basis != "test",
        )
        | {"pairs": pairs.get(mode.id, [])}
        for rank, mode in enumerate(shown)
    ]
    state.analysis.stored.save()
    places = [state.clustering.places.get(key) for key in keys]
    return {
        "model": modes._sources.model,
        "saved": modes._sources.log.saved,
        "stopped": modes.stopped,
        "callable": modes._sources.evaluate is not None,
        "helper": modes._sources.has_helper,
        "sliced": bool(modes._sources.result_store.get(SLICES)),
        "spending": modes._sources.spending(state.evidence),
        "probes": sum(state.evidence.failures[key].attempt.case.origin != "data" for key in keys),
        "passes": len(state.evidence.passes),
        "unseen": state.unseen + len(modes._arrived - state.evidence.failures.keys()),
        "modes": cards,
        # Each card's members in turn, from the centre out, and then the unassigned.
        "failures": [[*key, *(place or ())] for key, place in zip(keys, places, strict=True)],
        "cases": failures_json(state, list(_fitting(state, shown, 2 * room // 3))),
        "merges": [[into.id, other.id, why] for into, other, why in state.likely_merges],
        **_history(state),
    }


def _card(mode: Mode, texts: bool) -> dict[str, Json]:
    card, facts = mode._card, mode._facts
    named_by = "person" if card.settings.name else card.heading.named_by
    name, told = mode.name, card.heading.description and mode.basis != "test"
    if not texts and named_by == "rule":
        name = without_quotations(name)
    return {
        **{field: getattr(mode, field) for field in ("id", "size", "note", "tags", "severity")},
        "name": name,
        "named_by": named_by,
        "description": mode.description,
        "described_by": card.defined_by or (card.heading.named_by if told else None),
        "basis": mode.basis,
        "fix": mode.fix if texts else "",
        "quotes": _quotes(mode) if texts else [],
        "vague": card.heading.vague and not any(f.attempt.case.task for f in facts.members[:1]),
        "dismissed": card.settings.dismissed,
        "absorbed": [[id, name if texts else ""] for id, name in card.absorbed.items()],
        "origins": facts.origins.most_common(),
        "labels": facts.labels.most_common(3),
        "only_probing": facts.only_probing,
        "boundary_words": card.heading.boundary,
    }


def _author(edit: Edit) -> str:
    """Who made an edit, which for a colleague's is not who applied it here."""
    return edit.effect.get("by") or ("a colleague" if edit.effect.get("copy_of") else edit.author)


def _note_parts(mode: Mode, state: State, texts: bool) -> list[Json]:
    """The note, cut where its writer changes. Writers are named if it is not one person's own."""
    if not mode.note:
        return []
    writer: dict[str, tuple[str, bool]] = {}
    for edit in in_force(state.entries):
        note = edit.effect.get("settings", {}).get("note")
        if note and state.curation.resolve(edit.effect["mode"]) == mode.id:
            for line in note.split("\n"):
                writer.setdefault(line, (_author(edit), bool(edit.effect.get("copy_of"))))
    lines = mode.note.split("\n")
    writers: list[tuple[str, bool] | None] = []
    for line in lines:  # An empty line goes with the one above it.
        writers.append(writer.get(line) if line or not writers else writers[-1])
    signed = len(set(filter(None, writers))) > 1 or any(each[1] for each in writers if each)
    return [
        {
            "text": "\n".join(line for line, _ in run),
            "author": who[0] if who and signed and texts else None,
        }
        for who, run in groupby(zip(lines, writers, strict=True), key=lambda pair: pair[1])
    ]


def _quotes(mode: Mode) -> list[Json]:
    quoted = [failure for failure in mode._members if failure.quote]
    quoted.sort(key=lambda failure: " " not in (failure.quote or ""))  # A bare answer shows little.
    return [
        {"id": f.attempt.case.id, "quote": _clipped(f.quote or "")}
        for f in islice(quoted, MAX_QUOTES)
    ]


def _clipped(quote: str) -> str:
    return quote if len(quote) <= 200 else quote[:199] + "…"


def _boundaries(
    mode: Mode, trials: Sequence[Confirmation], texts: bool, *, detailed: bool
) -> dict[str, Json]:
    """Tested boundaries, then those of other tasks that are only observed."""
    rows: list[Json] = [
        {"rule": trial.rule, "basis": "tested", "outcome": trial.outcome}
        | {"unscored": sum(trial.unscored)}
        | {"inside": rate_json(trial.inside), "outside": rate_json(trial.outside)}
        for trial in trials
    ]
    settled = {
        trial.rule.task for trial in trials if trial.rule and trial.outcome != "does not hold"
    }
    for each in mode._facts.boundaries if detailed else ():
        # A whole task is a boundary only if it fails more often than not, or than the others.
        news = each.rule.conditions or each.inside.low > min(0.5, each.outside.value)
        if (
            news
            and each.rule.task not in settled
            and each.rule not in (row["rule"] for row in rows)
        ):
            basis = "yield" if each.is_yield else "sample" if each.rule.task else "this way"
            rates = {"inside": rate_json(each.inside), "outside": rate_json(each.outside)}
            rows.append({"rule": each.rule, "basis": basis, **rates})
    shown = (row | {"rule": row["rule"] and _rule_text(row["rule"], texts)} for row in rows)
    return {"boundaries": list(shown)}


def _rule_text(rule: Rule, texts: bool) -> str:
    """What a rule quotes are cells of the user's columns, or parts of questions."""
    return str(rule) if texts else without_quotations(str(rule))


def _paired(modes: Sequence[Mode], room: int) -> Iterator[Mode]:
    space = Room(room)
    for mode in modes:
        for failure, other in mode._facts.pairs:
            space.spend([attempt_json(failure.attempt), attempt_json(other)])
        if space.left < 0:
            return
        yield mode


def _pairs(modes: Sequence[Mode]) -> dict[str, Json]:
    pairs = (pair for mode in modes for pair in mode._facts.pairs)
    items = (attempt_json(each) for f, other in pairs for each in (f.attempt, other))
    return {
        mode.id: [{"failure": next(items), "pass": next(items)} for _ in mode._facts.pairs]
        for mode in modes
    }


def _fitting(state: State, modes: Sequence[Mode], room: int) -> Iterator[Key]:
    """The cards take turns, so that each has its most central failures."""
    queues = [*(mode._card.members for mode in modes), state.curation.unassigned]
    space = Room(room)
    for key in in_turn(queues):
        yield key
        space.spend(attempt_json(state.evidence.failures[key].attempt))
        if space.left < 0:
            return


def failures_json(state: State, keys: Sequence[Key]) -> list[Json]:
    """Each failure, with the reason and the evidence that bear on its mode."""
    failures = [state.evidence.failures[key] for key in keys if key in state.evidence.failures]
    items = [attempt_json(failure.attempt, state.evidence.application) for failure in failures]
    for failure, item in zip(failures, items, strict=True):
        card = state.curation.cards.get(state.curation.mode_of.get(failure.key, ""))
        name = card.heading.clue if card else None
        checked = card and card.heading.cause and state.clustering.reasons.get(failure.key)
        if failure.fault != "model":
            reason = failure.doubt
            item |= {"fault": failure.fault, "right_answer": failure.right_answer}
        elif card and card.heading.basis == "experiment":
            reason = checked or naming.reason(failure)
        else:
            reason = (not failure.written and checked) or naming.reason(failure, name)
        if reason:
            item["feedback"] = reason[:MAX_TEXT]
        clue = failure.clue(name) or next(iter(failure.clues), None)
        marked = (failure.attempt.response or "")[slice(*clue.span)] if clue and clue.span else ""
        marked = failure.quote if failure.quote and not name else marked
        if marked and marked != item.get("extracted") and len(marked) < 1000:
            item["marks"] = [marked]
    return items


def _history(state: State) -> dict[str, Json]:
    listed = history_of(state)
    history = [(edit, fate) for edit, fate in listed if edit.kind != CONFLICT]
    undone = {edit.number for edit, fate in history if fate == "undone"}
    standing = [edit.number for edit, _ in history if edit.number not in undone]
    # As in an editor, a new edit ends what can be redone with the button.
    since = (e for e in reversed(state.entries) if history and e.number > history[-1][0].number)
    redo = next(
        (e.call["edit"] for e in since if e.kind == UNDO and e.call["edit"] in undone), None
    )
    rows = [
        {
            "number": e.number,
            "time": e.time,
            "author": _author(e),
            "text": _sentence(e),
            "state": fate,
        }
        for e, fate in history
    ]
    conflicts = [
        {"number": edit.number, "text": edit.call["conflict"]}
        for edit, fate in listed
        if edit.kind == CONFLICT and fate == "stands"
    ]
    return {
        "history": rows,
        "conflicts": conflicts,
        "undo": standing[-1] if standing else None,
        "redo": redo,
    }


def _sentence(edit: Edit) -> str:
    call, effect = edit.call, edit.effect
    if edit.kind == OVERRULE:
        verdict = "“not a failure”" if call["score"] == 1 else f"with score {call['score']}"
        return f"Marked {call['id']} {verdict}"
    if edit.kind == CORRECT:
        return f"Corrected the reference of {call['id']}"
    if edit.kind == LEAVE_OUT:
        return f"Left case {call['id']} out"
    mode, moved = effect.get("mode"), len(effect.get("moves", ()))
    settings = effect.get("settings", {})
    cases = counted(moved, "failure")
    started = ", ".join(islice(effect.get("starts", ()), 5))
    sentences = {
        "rename": f"Renamed {mode} “{settings.get('name')}”",
        "annotate": f"Wrote a note on {mode}"
        if settings.get("note")
        else f"Removed the note on {mode}",
        "tag": f"Tagged {mode}: {', '.join(settings.get('tags', ())) or 'no tags'}",
        "set_severity": f"Set the severity of {mode} to {settings.get('severity') or 'none'}",
        "dismiss": f"Dismissed {mode}",
        "restore": f"Restored {mode}",
        "merge": f"Merged {', '.join(effect.get('absorbs', ()))} into {mode}",
        "move": f"Moved {cases} to {mode or 'the unassigned'}",
        "accept": f"Accepted {cases} into {mode}",
        "create": f"Started {started}",
        "define": f"Defined {started}",
        "redefine": f"Changed the definition of {mode}",
        "split": f"Split {started} off {', '.join(effect.get('sources', ()))}",
    }
    return sentences.get(edit.kind.removeprefix(PREFIX), edit.kind)
