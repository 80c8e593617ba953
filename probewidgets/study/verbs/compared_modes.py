"""Each model's failure modes as a comparison needs them, so that all are counted alike."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from probewidgets.methods.comparison import Failure, Findings, Mode
from probewidgets.methods.modes import Mode as Card
from probewidgets.methods.modes import defining, evidence
from probewidgets.methods.modes.checking import Checks
from probewidgets.methods.modes.clustering import Heading
from probewidgets.methods.modes.curation import PREFIX, Effect
from probewidgets.methods.modes.definitions import Definition
from probewidgets.methods.modes.state import State
from probewidgets.study.verbs import mode_helper
from probewidgets.study.workspace import Workspace


def definitions_in(workspace: Workspace, state: State) -> dict[Definition, str]:
    """The definitions behind a model's cards, with how their members were found."""
    sorter = mode_helper.sorter(workspace, state.evidence, state.clustering.options)
    bases = {mode._card.heading.cause: mode.basis for mode in state.active}
    known = (*sorter.by_people, *sorter.by_helper())
    return {each: bases[each.identity] for each in known if each.identity in bases}


def findings_of(workspace: Workspace, state: State, defined: Mapping[Definition, str]) -> Findings:
    """A model's modes and failures. `defined` has the definitions of every model compared."""
    # A card that blames the test says nothing of a model, so it is neither fixed nor new.
    pinned = _pinned_mechanisms(state)
    modes = [_mode(card, pinned) for card in state.active if card.basis != "test"]
    return Findings(modes, [*_by_clues(state), *_by_definitions(workspace, state, defined)])


def _pinned_mechanisms(state: State) -> dict[str, Hashable]:
    """What each edited mode stood for, also one that has since been merged into another."""
    effects = (Effect.model_validate(e.effect) for e in state.entries if e.kind.startswith(PREFIX))
    pins = {id: pin for each in effects for id, pin in (each.pins | each.starts).items()}
    failures = state.evidence.failures
    return {
        id: _mechanism(pin.heading, [failures[key] for key in pin.members if key in failures])
        for id, pin in pins.items()
    }


def _mechanism(heading: Heading, members: Sequence[evidence.Failure]) -> Hashable:
    """What identifies a mode across models: its cause, or its task and clue."""
    # The experiment was not made on the other models, so its card is matched by its cases.
    if heading.basis == "experiment":
        return None
    task = members[0].attempt.case.task if members else None
    return heading.cause or (heading.clue and (task, heading.clue))


def _mode(mode: Card, pinned: Mapping[str, Hashable]) -> Mode:
    card, cases = mode._card, {failure.attempt.case.id for failure in mode._members}
    # A merged card stands for each mode that went into it.
    parts = [_mechanism(card.heading, mode._members), *map(pinned.get, card.absorbed)]
    mechanism, *merged = [*dict.fromkeys(filter(None, parts))] or [None]
    return Mode(
        mode.id, mode.name, cases, mechanism, card.pinned, set(merged), mode.basis == "experiment"
    )


def _clue_names(failure: evidence.Failure) -> list[tuple[str | None, str]]:
    telling = (clue for clue in failure.clues if not clue.vague or _is_proved(failure))
    return [(failure.attempt.case.task, name) for clue in telling for name in clue.names]


def _is_proved(failure: evidence.Failure) -> bool:
    return any(clue.wider for clue in failure.clues)


def _by_clues(state: State) -> Iterator[Failure]:
    active = {mode.id: mode for mode in state.active}
    for key, failure in state.evidence.failures.items():
        home = state.curation.mode_of.get(key)
        card = active.get(home or "")
        if (home and not card) or key in state.curation.by_hand or (card and card.basis == "test"):
            yield Failure(key[0], home)
        elif card and card._card.heading.cause:
            # Another model may have a card for its slip, and that card must count it too.
            yield from (
                Failure(key[0], home),
                Failure(key[0], None, _clue_names(failure), _is_proved(failure)),
            )
        else:
            yield Failure(key[0], home, _clue_names(failure), _is_proved(failure))


def _by_definitions(
    workspace: Workspace, state: State, defined: Mapping[Definition, str]
) -> Iterator[Failure]:
    """The failures that fit a definition, and those that the helper has yet to check."""
    failures = [f for f in state.evidence.unclaimed if f.key not in state.curation.by_hand]
    own = {card.heading.cause for card in state.curation.cards.values()}
    for each, basis in defined.items():
        if basis == "resemblance" and each.identity not in own:
            for case, _ in defining.resembling(each.text, failures, workspace.embed):
                yield Failure(case, None, [each.identity])
    checked = [each for each, basis in defined.items() if basis == "definition"]
    checks = Checks(workspace.result_store)
    for failure in failures if checked else ():
        if fit := checks.fit(failure, checked):
            if failure.key not in state.curation.mode_of:
                yield Failure(failure.key[0], None, [fit.definition.identity])
        elif unchecked := checks.unchecked(failure, _definitions_for(failure, checked)):
            yield Failure(failure.key[0], None, unchecked={each.identity for each in unchecked})


def _definitions_for(
    failure: evidence.Failure, definitions: Sequence[Definition]
) -> list[Definition]:
    """The helper's own definitions are not tried on a failure that rules have settled."""
    return [each for each in definitions if each.by == "person" or not failure.is_settled]
