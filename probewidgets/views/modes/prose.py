"""The cards in plain sentences and static HTML."""

from markupsafe import Markup

from probewidgets.records import Json
from probewidgets.views import static

_MOST_ROWS, _MOST_EXAMPLES = 25, 8
_BASES = {
    "yield": "among probes chosen to be hard, so not yet a rate",
    "sample": "in the cases that the rule was fitted to",
    "this way": "in the cases that the rule was fitted to",
}


def _active(data: Json) -> list[Json]:
    return [card for card in data["modes"] if card["size"] and not card["dismissed"]]


def _boundary(row: Json) -> str:
    inside, outside = (
        f"{static.percent(row[s]['value'])} of {row[s]['size']:,}" for s in ("inside", "outside")
    )
    verb = "fails this way on" if row["basis"] == "this way" else "fails"
    rates = f"{verb} {inside} inside" + (
        f" and {outside} outside" if row["outside"]["size"] else ""
    )
    basis = _BASES.get(row["basis"]) or f"on fresh probes: the boundary {_outcome(row)}"
    return f"{row['rule'] or 'questions like its failures'}: {rates} ({basis})"


def _outcome(row: Json) -> str:
    return "needs more of them" if row["outcome"] == "undecided" else str(row["outcome"])


def findings(data: Json) -> list[str]:
    """The leading modes, those that a test has borne out first."""
    total = len(data["failures"])
    cards = [card for card in _active(data) if not card["vague"]] or _active(data)
    cards.sort(
        key=lambda card: not any(row.get("outcome") == "holds" for row in card["boundaries"])
    )
    return [
        f"{card['name']} ({card['size']:,} of {static.count(total, 'failure')})."
        + "".join(f" Boundary: {_boundary(row)}." for row in card["boundaries"][:1])
        for card in cards[:3]
    ]


def summary(data: Json) -> Markup:
    total, cards = len(data["failures"]), _active(data)
    if not total:
        return static.paragraph("There are no failures to group. Evaluate or search first.")
    loose = total - sum(card["size"] for card in data["modes"])
    rows = [
        (c["id"], c["name"], c["size"], "; ".join(map(_boundary, c["boundaries"])), c["note"])
        for c in cards[:_MOST_ROWS]
    ]
    cases = {(item["id"], item["repeat"]): item for item in data["cases"]}
    examples, first = [], 0
    for card in data["modes"]:
        keys = [tuple(row[:2]) for row in data["failures"][first : first + min(2, card["size"])]]
        first += card["size"]
        if card in cards[:_MOST_EXAMPLES]:
            typical = static.cases(cases[key] for key in keys if key in cases)
            label = f"{card['id']}: {card['name']}"
            examples.append(
                static.details(label, static.paragraph(card.get("feedback", "")), typical)
            )
    return static.join(
        static.paragraph(
            f"{static.count(len(cards), 'mode')} in {static.count(total, 'failure')} of "
            f"{data['model']}, with {loose:,} unassigned."
        ),
        static.table(["Mode", "Name", "Failures", "Boundary", "Note"], rows),
        len(cards) > _MOST_ROWS and static.paragraph(f"And {len(cards) - _MOST_ROWS} more."),
        *examples,
    )
