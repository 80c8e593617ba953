"""The cards in plain sentences and static HTML."""

from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.views import static

MAX_ROWS, MAX_EXAMPLES = 25, 8
_ENOUGH_FOR_SLICES = 20
_BASES = {
    "yield": "among probes chosen to be hard, so not yet a rate",
    "sample": "in the cases that the rule was fitted to",
    "this way": "in the cases that the rule was fitted to",
}


def _active(data: Json) -> list[Json]:
    return [card for card in data["modes"] if card["size"] and not card["dismissed"]]


def _share(rate: Json) -> str:
    return f"{static.percent(rate['value'])} of {rate['size']:,}"


def _boundary(row: Json) -> str:
    inside, outside = _share(row["inside"]), _share(row["outside"])
    verb = "fails this way on" if row["basis"] == "this way" else "fails"
    rates = f"{verb} {inside} inside" + (
        f" and {outside} outside" if row["outside"]["size"] else ""
    )
    basis = _BASES.get(row["basis"]) or f"on fresh probes: the boundary {_outcome(row)}"
    return f"{row['rule'] or 'questions like its failures'}: {rates} ({basis})"


def _outcome(row: Json) -> str:
    told = {"undecided": "needs more of them", "untested": "is untested"}
    unscored = f" ({row['unscored']:,} have no score)" if row["unscored"] else ""
    return f"{told.get(row['outcome'], row['outcome'])}{unscored}"


def findings(data: Json) -> list[str]:
    """The leading modes, doubts about the test, and how much is still unexplained."""
    if not data["failures"]:
        return []
    total = counted(len(data["failures"]), "failure")
    of_model = [card for card in _active(data) if card["basis"] != "test"]
    cards = [card for card in of_model if not card["vague"]]
    cards.sort(key=lambda card: not _is_borne_out(card))
    leading = [
        f"{card['name']} ({card['size']:,} of {total}"
        f"{', grouped by resemblance' if card['basis'] == 'resemblance' else ''}).{_where(card)}"
        for card in cards[:3]
    ]
    doubted = sum(card["size"] for card in _active(data) if card["basis"] == "test")
    doubt = (
        f"Check the test: in {doubted:,} of {total}, the reference, the question or the grader "
        "may be at fault."
    )
    probes = (
        f"The count of {total} includes {counted(data['probes'], 'probe')}. "
        "Probes are not in your data, and enter no accuracy."
    )
    return [*leading, *[doubt] * bool(doubted), *[probes] * bool(data["probes"]), _explained(data)]


def _is_borne_out(card: Json) -> bool:
    outcomes = (row.get("outcome") for row in card["boundaries"])
    return card["basis"] == "experiment" or "holds" in outcomes


def _explained(data: Json) -> str:
    """Failures that are only alike, or on a card that names no cause, are not explained."""
    cards = [c for c in data["modes"] if not c["vague"] and c["basis"] != "resemblance"]
    explained, total = sum(card["size"] for card in cards), len(data["failures"])
    if explained == total:
        return "Every failure is on a card with a known cause."
    told = (
        f"The cause is known for {explained:,} of {counted(total, 'failure')} "
        f"({static.percent(explained / total)})."
    )
    on_cards = sum(card["size"] for card in data["modes"])
    if on_cards > explained:
        loose = f", and {total - on_cards:,} on no card" if total > on_cards else ""
        told += f" That leaves {on_cards - explained:,} on cards with no known cause{loose}."
    if waiting := sum(len(card["suggested"]) for card in cards):
        told += f" Edited cards would take in {waiting:,} more with modes.accept(...)."
    if not (rest := total - explained - waiting):
        return told
    if data["spending"]:
        means = ["modes.define(...) can add a mode of your own"]
    elif data["helper"]:
        means = ["study.failure_modes() would have the helper read the responses"]
    else:
        means = ["a helper would read the responses and name the errors: pw.Study(..., helper=...)"]
    if rest >= _ENOUGH_FOR_SLICES and not data["sliced"]:
        means.append("study.slices() shows where they gather")
    return f"{told} For the {rest:,} without a cause, {', and '.join(means)}."


def _where(card: Json) -> str:
    """Yields are not rates, so an untested rule over probes is given without figures."""
    for row in card["boundaries"][:1]:
        place = row["rule"] or "questions like these"
        inside, outside = _share(row["inside"]), _share(row["outside"])
        elsewhere = f", and {outside} elsewhere" if row["outside"]["size"] else ""
        if row.get("outcome") == "holds":
            return f" On fresh probes it fails {inside} in {place}{elsewhere}."
        if row.get("outcome") == "does not hold":
            return " Fresh probes did not bear out its boundary."
        if row["rule"] and not row["rule"].startswith("any "):
            return f" It seems to gather {'in' if row['basis'] != 'this way' else 'where'} {place}."
    return ""


def _told(card: Json) -> list[str]:
    lead = {"test": "What to do", "experiment": "Fix"}.get(card["basis"], "Suggested fix, untested")
    quotes = [f"{each['id']}: “{each['quote']}”" for each in card["quotes"]]
    return [card.get("description"), card["fix"] and f"{lead}: {card['fix']}", *quotes]


def summary(data: Json) -> Markup:
    total, cards = len(data["failures"]), _active(data)
    if not total:
        return static.paragraphs("There are no failures to group. Evaluate or search first.")
    loose = total - sum(card["size"] for card in data["modes"])
    rows = [
        (c["id"], c["name"], c["size"], "; ".join(map(_boundary, c["boundaries"])), c["note"])
        for c in cards[:MAX_ROWS]
    ]
    cases = {(item["id"], item["repeat"]): item for item in data["cases"]}
    examples, first = [], 0
    for card in data["modes"]:
        keys = [tuple(row[:2]) for row in data["failures"][first : first + min(2, card["size"])]]
        first += card["size"]
        if card in cards[:MAX_EXAMPLES]:
            typical = static.cases(cases[key] for key in keys if key in cases)
            label = f"{card['id']}: {card['name']}"
            examples.append(static.details(label, static.paragraphs(*_told(card)), typical))
    return static.join(
        static.paragraphs(
            f"{counted(len(cards), 'mode')} in {counted(total, 'failure')} of "
            f"{data['model']}, with {loose:,} unassigned.",
            data["spending"],
        ),
        static.table(["Mode", "Name", "Failures", "Boundary", "Note"], rows),
        len(cards) > MAX_ROWS and static.paragraphs(f"And {len(cards) - MAX_ROWS} more."),
        *examples,
    )
