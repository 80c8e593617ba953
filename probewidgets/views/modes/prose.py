"""The cards in plain sentences and static HTML."""

from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.views import static

MAX_ROWS, MAX_EXAMPLES = 25, 8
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
    """The leading modes, those that a test has borne out first."""
    total = counted(len(data["failures"]), "failure")
    cards = [card for card in _active(data) if not card["vague"]] or _active(data)
    cards.sort(key=lambda card: all(row.get("outcome") != "holds" for row in card["boundaries"]))
    return [f"{card['name']} ({card['size']:,} of {total}).{_where(card)}" for card in cards[:3]]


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
            examples.append(
                static.details(label, static.paragraphs(card.get("description")), typical)
            )
    return static.join(
        static.paragraphs(
            f"{counted(len(cards), 'mode')} in {counted(total, 'failure')} of "
            f"{data['model']}, with {loose:,} unassigned."
        ),
        static.table(["Mode", "Name", "Failures", "Boundary", "Note"], rows),
        len(cards) > MAX_ROWS and static.paragraphs(f"And {len(cards) - MAX_ROWS} more."),
        *examples,
    )
