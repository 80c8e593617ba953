"""An evaluation's confusion matrix and its tables by class, field, tool and stage."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.methods.evaluation.breakdowns import NO_LABEL, Breakdowns, Line
from probewidgets.views import static
from probewidgets.views.cases import rate_json

MAX_LINES = 300
"""Of a table with more lines, those with the most failures are shown."""
MAX_CLASSES = 150
"""With more classes, the matrix has the rows and columns of those with the most failures."""
MIN_CASES_TO_NAME = 3
"""Without texts, a field or a tool is named only if this many cases have it. A name that is
rarer is more a case's own text than a part of the application. Classes are references, so they
are never named."""
STATIC_LINES = 12
STATIC_MATRIX = 10

PUBLIC = (
    *("breakdowns.by", "breakdowns.lines.name", "breakdowns.lines.part"),
    *("matrix.labels", "cases.rows._parts"),
)
"""What stays with `texts=False`."""

_STAGES = {
    "retriever": "the passages hold the answer",
    "reader": "right, when they do",
    "unknown": "right, when rules cannot tell",
}


def parts_of_rows(found: Breakdowns) -> dict[int, list[str]]:
    """For each attempt, the cells and lines that open it. A part is named by places, not text."""
    parts = defaultdict(list)
    place = _places(found)
    for (wanted, given), rows in found.cells.items():
        for row in rows:
            parts[row].append(f"cell {place[wanted]} {place[given]}")
    for by, lines in found.lines.items():
        for at, line in enumerate(lines):
            for row in line.failing:
                parts[row].append(f"{by} {at}")
    return parts


def breakdowns_json(found: Breakdowns, *, texts: bool) -> dict[str, Json]:
    """The `breakdowns` and the `matrix` of an evaluation's view-model."""
    tables = []
    for by, lines in found.lines.items():
        ranked = list(enumerate(lines)) if by == "stage" else _ranked(lines)
        shown = [
            {
                "name": _name(line, by, at, texts=texts),
                "part": f"{by} {at}",
                "failures": len(line.failing),
                "rates": {name: rate_json(rate) for name, rate in line.rates.items()},
            }
            for at, line in ranked[:MAX_LINES]
        ]
        tables.append({"by": by, "lines": shown, "total": len(lines)})
    return {"breakdowns": tables, "matrix": _matrix(found, texts=texts) if found.cells else None}


def _ranked(lines: Sequence[Line]) -> list[tuple[int, Line]]:
    return sorted(enumerate(lines), key=lambda pair: -len(pair[1].failing))


def _name(line: Line, by: str, at: int, *, texts: bool) -> str:
    is_shared = (
        by != "class" and max(rate.size for rate in line.rates.values()) >= MIN_CASES_TO_NAME
    )
    return line.name if texts or is_shared or by == "stage" else f"{by} {at + 1}"


def _places(found: Breakdowns) -> dict[str, int]:
    names = [*(line.name for line in found.lines.get("class", ())), NO_LABEL]
    return {name: at for at, name in enumerate(names)}


def _matrix(found: Breakdowns, *, texts: bool) -> Json:
    lines, place = found.lines["class"], _places(found)
    drawn = {at for at, _ in _ranked(lines)[:MAX_CLASSES]}
    cells = [[place[a], place[b], len(rows)] for (a, b), rows in found.cells.items()]
    cells.sort(key=lambda cell: (-cell[2], cell))
    f1 = [line.rates["f1"].value for line in lines]
    return {
        "labels": [*(_name(x, "class", at, texts=texts) for at, x in enumerate(lines)), NO_LABEL],
        "order": _side_by_side(sorted(drawn), cells),
        "cells": cells,
        "macro_f1": sum(f1) / len(f1),
    }


def _side_by_side(classes: Sequence[int], cells: Sequence[Sequence[int]]) -> list[int]:
    """An order in which classes that are confused with each other are neighbours.

    From the commonest confusion down, two chains of classes are joined at the ends that it links.
    A few classes keep their alphabetical order, which is easier to look up.
    """
    if len(classes) <= STATIC_MATRIX:
        return list(classes)
    chains = {each: [each] for each in classes}
    for a, b, _ in cells:
        left, right = chains.get(a), chains.get(b)
        if not left or not right or left is right:
            continue
        if a in (left[0], left[-1]) and b in (right[0], right[-1]):
            joined = left[:: 1 if left[-1] == a else -1] + right[:: 1 if right[0] == b else -1]
            chains |= dict.fromkeys(joined, joined)
    distinct = {chain[0]: chain for chain in chains.values()}
    return [each for chain in sorted(distinct.values(), key=len, reverse=True) for each in chain]


def findings(data: Json) -> Iterator[str]:
    """A sentence on each breakdown."""
    if matrix := data["matrix"]:
        names = matrix["labels"]
        told = f"The mean F1 over {len(names) - 1:,} classes is {matrix['macro_f1']:.2f}."
        for wanted, given, count in _confusions(matrix)[:1]:
            told += f" The commonest confusion answers “{given}” instead of “{wanted}”"
            told += f" ({counted(count, 'attempt')})."
        yield told
    for table in data["breakdowns"]:
        worst = table["lines"][0]
        if table["by"] == "stage":
            failures = {line["name"]: line["failures"] for line in table["lines"]}
            unknown = f" For {n:,}, rules cannot tell." if (n := failures.get("unknown")) else ""
            if total := sum(failures.values()):
                yield (
                    f"Of {counted(total, 'failure')}, the retriever missed the answer in "
                    f"{failures['retriever']:,}, and the reader had it in "
                    f"{failures.get('reader', 0):,}.{unknown}"
                )
        elif table["by"] != "class" and worst["failures"]:
            rate = worst["rates"]["accuracy"]
            yield (
                f"The {table['by']} that goes wrong most often is `{worst['name']}`, in "
                f"{counted(worst['failures'], 'attempt')}."
                + f" It is right in {static.rate(rate)}."
                * bool(rate["size"])
            )


def _confusions(matrix: Json) -> list[tuple[str, str, int]]:
    names = matrix["labels"]
    pairs = ((names[a], names[b], count) for a, b, count in matrix["cells"] if a != b)
    return [each for each in pairs if NO_LABEL not in each]


def summary(data: Json) -> Markup:
    """The same tables for readers without scripts, cut to their first lines."""
    parts = [_static_matrix(data["matrix"])] if data["matrix"] else []
    for table in data["breakdowns"]:
        by, lines = table["by"], table["lines"][:STATIC_LINES]
        rows = [
            (
                f"{line['name']}: {_STAGES[line['name']]}" if by == "stage" else line["name"],
                f"{line['failures']:,}",
                *map(static.rate, line["rates"].values()),
            )
            for line in lines
        ]
        cut = f", the {len(lines)} of {table['total']:,} with the most failures"
        parts.append(static.heading(f"By {by}{cut * (table['total'] > len(lines))}"))
        heads = [by, "failures", *lines[0]["rates"]]
        parts.append(static.table([head.capitalize() for head in heads], rows))
    return static.join(*parts)


def _static_matrix(matrix: Json) -> Markup:
    names, counts = matrix["labels"], {(a, b): count for a, b, count in matrix["cells"]}
    if len(names) - 1 > STATIC_MATRIX:
        table = static.table(["Expected", "Given", "Attempts"], _confusions(matrix)[:STATIC_LINES])
        return static.join(table and static.heading("Commonest confusions"), table)
    down, across = (sorted({*matrix["order"], *(c[side] for c in counts)}) for side in (0, 1))
    rows = [(names[a], *(counts.get((a, b), "") for b in across)) for a in down]
    heads = ["Expected ↓ Given →", *(names[b] for b in across)]
    return static.join(static.heading("Confusion matrix"), static.table(heads, rows))
