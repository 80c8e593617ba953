"""What Hugging Face `datasets` knows about its columns: class labels, and which hold images."""

from typing import Any

import pandas as pd

from probewidgets.core.frames import values_of
from probewidgets.core.nested import dig
from probewidgets.readers.table import Options, Table
from probewidgets.readers.values import each, text_of


def apply(table: Table, features: Any, options: Options) -> None:
    """Give each `ClassLabel` its name, and gather the images. `features` is in its JSON form."""
    frame, pictures = table.frame, []
    for name in frame.columns:
        feature = dig(features, name)
        feature = dig(feature, "feature") or dig(feature, 0) or feature  # Of a list's items.
        if dig(feature, "_type") == "Image":
            pictures.append(name)
        elif dig(feature, "_type") == "ClassLabel" and (names := feature.get("names")):
            frame[name] = _named(frame[name], names)
            table.class_names[name] = names
            table.notes.append(f"read the numbers in {name!r} as the names of their classes")
    if pictures and "images" not in options.columns and "images" not in set(frame) - set(pictures):
        rows = zip(*(values_of(frame.pop(name)) for name in pictures), strict=True)
        cells = [[one for cell in row if cell is not None for one in _items(cell)] for row in rows]
        frame["images"] = pd.Series(cells, frame.index, dtype=object)


def name_responses(table: Table) -> None:
    """Where the references are classes, responses that are all class numbers get names too."""
    names = table.class_names.get(table.taken.get("reference", ""))
    if names and "response" in table.frame and table.taken["response"] not in table.class_names:
        said = set(each(table.frame["response"], text_of).dropna())
        if said.isdisjoint(names) and said <= set(map(str, range(len(names)))):
            table.frame["response"] = _named(table.frame["response"], names)


def _named(column: "pd.Series[Any]", names: list[str]) -> "pd.Series[Any]":
    """A label of -1 marks a row whose class is withheld."""
    by_number = {str(number): name for number, name in enumerate(names)} | {"-1": None}

    def name_of(cell: Any) -> Any:
        if isinstance(cell, str | int | float):
            return by_number.get(text_of(cell), cell)
        return [name_of(int(number)) for number in cell]

    return each(column, name_of)


def _items(cell: Any) -> list[Any]:
    return [cell] if isinstance(cell, dict | str | bytes) else list(cell)
