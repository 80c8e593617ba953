"""A chart of error labels that can be crossed with a column, and the cases behind it."""

import sys
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import pandas as pd
from markupsafe import Markup

from probewidgets.core import frames
from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.methods.attribution.learning import MIN_CORRECTIONS
from probewidgets.methods.attribution.notes import RIGHT
from probewidgets.methods.attribution.result import Attribution
from probewidgets.methods.attribution.sheet import Sheet
from probewidgets.views import static
from probewidgets.views.cases import MAX_FETCHED, cases_json, in_turn, rate_json
from probewidgets.views.differences import with_application
from probewidgets.views.view import Options, View, button

MAX_VALUES = 8
"""A column with more values is crossed by its commonest, or by quartiles if it holds numbers."""
MAX_CROSSINGS = 24
MAX_LEAST_SURE = 100

_FACTS = ("task", "capability", "status", "origin", "verification")


def _data(attribution: Attribution, options: Options) -> Json:
    sheet, sources = attribution._sheet(), attribution._sources
    number = {label.name: at for at, label in enumerate(sheet.taxonomy.labels)}
    suggested = sheet.suggested
    return {
        "labels": [
            {"name": label.name, "category": label.category, "meaning": label.meaning}
            for label in sheet.taxonomy.labels
        ],
        # Every response is counted, also those whose texts do not fit.
        "labels_of": [[number[label] for label in note.labels] for note in sheet.notes],
        "grades": [note.grade for note in sheet.notes],
        "unscored": sheet.draft.table.index[sheet.draft.table["score"].isna()].tolist(),
        "makers": Counter(note.by for note in sheet.notes if note.marks or note.by != "rule"),
        "unread": sheet.draft.unread,
        "crossings": _crossings(sheet, options),
        "cases": _cases(sheet, _some_of_each(sheet), options.room),
        "lesson": suggested
        and {
            "accuracy": rate_json(suggested.accuracy),
            "baseline": rate_json(suggested.baseline),
            "rows": sorted(
                (
                    row
                    for row, (label, _) in suggested.suggestions.items()
                    if label not in sheet.notes[row].labels
                ),
                key=lambda row: -suggested.suggestions[row][1],
            ),
        },
        "least_sure": _least_sure(sheet),
        "needed": MIN_CORRECTIONS,
        "lapsed": [{"edit": e.number, "id": e.call["id"], "why": why} for e, why in sheet.lapsed],
        "stopped": attribution.stopped,
        "saved": sources.log.saved,
        "helper_is_model": sources.helper_is_model,
    }


def _least_sure(sheet: Sheet) -> list[int]:
    """The rows that a trained judge has read and nobody has corrected, its least sure first."""
    notes = sheet.notes
    rows = [row for row, note in enumerate(notes) if note.confidence and note.by == "model"]
    return sorted(rows, key=lambda row: notes[row].confidence or 0)[:MAX_LEAST_SURE]


def _some_of_each(sheet: Sheet) -> list[int]:
    """The corrected rows, then each set of labels in turn, so that no bar opens on nothing."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for row, note in enumerate(sheet.notes):
        groups.setdefault(tuple(note.labels), []).append(row)
    return list(dict.fromkeys([*sheet.corrected, *in_turn([_least_sure(sheet), *groups.values()])]))


def _cases(sheet: Sheet, rows: Sequence[int], room: int) -> list[Json]:
    table = sheet.draft.table.assign(feedback=pd.Series([n.full_feedback for n in sheet.notes]))
    table = with_application(table, sheet.draft.application)
    items: list[Json] = cases_json(table.iloc[list(rows)], room)["rows"]
    suggestions = sheet.suggested.suggestions if sheet.suggested else {}
    for row, item in zip(rows, items, strict=False):
        note = sheet.notes[row]
        quotes = [note.quote, *(mark.quote for mark in note.marks)]
        item |= {
            "row": row,
            "by": note.by,
            "label_makers": [mark.by for mark in note.marks],
            "marks": list(dict.fromkeys(quote[:500] for quote in quotes if quote)),
            "fault": note.fault if sheet.draft.attempts[row].verdict.score is not None else None,
            "edit": sheet.corrected[row].number if row in sheet.corrected else None,
            "suggestion": suggestions.get(row),
        }
    return items


def _crossings(sheet: Sheet, options: Options) -> list[Json]:
    table = sheet.draft.table
    columns = {name: table[name] for name in _FACTS if name in table}
    columns["grade"] = pd.Series([note.grade for note in sheet.notes])
    columns["fault"] = pd.Series([note.fault for note in sheet.notes])
    # A user's own column may hold a question's text, or its answer.
    if options.texts:
        own = {name: table[name] for name in frames.extra_columns(table)}
        parameters = [row if isinstance(row, dict) else {} for row in table.get("parameters", ())]
        own = {str(name): values for name, values in pd.DataFrame(parameters).items()} | own
        columns |= {f"{name} (data)" if name in columns else str(name): own[name] for name in own}
    crossings = (_crossing(name, values) for name, values in columns.items())
    return list(islice(filter(None, crossings), MAX_CROSSINGS))


def _crossing(name: str, values: "pd.Series[Json]") -> Json:
    is_numeric = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
    if is_numeric and values.nunique() > MAX_VALUES:
        spans = values.groupby(
            pd.qcut(values.rank(method="min"), 4, labels=False, duplicates="drop")
        )
        low, high = spans.transform("min"), spans.transform("max")
        texts = low.map("{:.6g} to ".format, na_action="ignore") + high.map(
            "{:.6g}".format, na_action="ignore"
        )
    else:
        texts = values.map("{:.12g}".format if is_numeric else str, na_action="ignore")
    counts = texts.value_counts()
    if len(counts) > MAX_VALUES and counts.iloc[0] < 3:
        return None
    names = list(
        texts[values.sort_values().index].dropna().unique() if is_numeric else counts.index
    )
    names = names if len(names) <= MAX_VALUES else names[: MAX_VALUES - 1]
    codes = pd.Index(names, dtype=object).get_indexer(pd.Index(texts, dtype=object))
    if (codes < 0).any():
        codes[codes < 0] = len(names)
        names.append("(the rest)" if len(names) < len(counts) else "(missing)")
    if len(names) < 2:
        return None
    return {"column": name, "values": [str(value)[:60] for value in names], "codes": codes}


def _faulty(data: Json) -> list[list[int]]:
    """The labels of each response that counts as a failure here."""
    unscored = set(data["unscored"])
    notes = enumerate(zip(data["labels_of"], data["grades"], strict=True))
    return [labels for row, (labels, grade) in notes if grade != RIGHT or row not in unscored]


def _counts(data: Json) -> list[tuple[Json, int]]:
    counts = Counter(at for labels in _faulty(data) for at in labels)
    return [(data["labels"][at], count) for at, count in counts.most_common()]


def _findings(data: Json) -> list[str]:
    faulty, counts = _faulty(data), _counts(data)
    if not counts:
        advice = (
            "" if "model" in data["makers"] else " Rules could prove none; a helper can give them."
        )
        finding = f"No error label was given to the {counted(len(faulty), 'failure')}.{advice}"
        return [finding] if faulty else []
    top = ", ".join(f"{label['name']} ({count:,})" for label, count in counts[:3])
    finding = f"Among {counted(len(faulty), 'failure')}, the commonest error labels are: {top}."
    if unlabelled := sum(not labels for labels in faulty):
        finding += f" No label was given to {unlabelled:,}."
    return [finding]


def _summary(data: Json) -> Markup:
    total = len(_faulty(data))
    rows = [
        (label["category"], label["name"], f"{count:,}", static.percent(count / total))
        for label, count in _counts(data)
    ]
    makers = ", ".join(f"{count:,} by {maker}" for maker, count in data["makers"].items())
    return static.join(
        static.paragraphs(*_findings(data) or ["No failures."], data["stopped"]),
        static.table(["Category", "Label", "Failures", "Share"], rows),
        static.paragraphs(makers and f"Labelled: {makers}."),
        static.cases(data["cases"][:4]),
    )


def _fetch(attribution: Attribution, keys: list[int]) -> Json:
    sheet = attribution._sheet()
    rows = [row for row in keys[:MAX_FETCHED] if 0 <= row < len(sheet.notes)]
    return {"rows": _cases(sheet, rows, sys.maxsize), "total": len(rows)}


VIEW = View(
    name="attribution",
    title="Error attribution",
    result=Attribution,
    data=_data,
    summary=_summary,
    findings=_findings,
    actions={
        "correct": button(Attribution.correct),
        "not_a_failure": Attribution._not_a_failure,
        "undo": button(Attribution.undo),
    },
    queries={"cases": _fetch},
    public=(
        *("labels.name", "labels.category", "labels.meaning"),
        *("crossings.column", "crossings.values", "grades"),
        *("cases.by", "cases.fault", "cases.label_makers", "cases.suggestion"),
        "lapsed.why",
    ),
)
