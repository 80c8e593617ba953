"""`load`: any source, as the standard frame."""

import logging
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from probewidgets.errors import InputError, ProbeWarning, require_choice
from probewidgets.readers import documents, features, roles
from probewidgets.readers.standard import standardise
from probewidgets.readers.table import Options, Table, unindexed


def load(
    source: Any,
    *,
    columns: Mapping[str, str | None] | None = None,
    filter: str | None = None,
    scorer: str | None = None,
    sheet: str | int | None = None,
    last_turn: Literal["reference", "response"] = "reference",
) -> pd.DataFrame:
    """Read questions, or an evaluation's results, as a frame with a row per attempt.

    Each guess and choice is logged, and kept in the frame's ``attrs["notes"]``.

    Parameters
    ----------
    source
        A file or a folder, recognised by content: CSV, TSV, Excel, JSON, JSON Lines, Parquet, or a
        log of lm-evaluation-harness, Inspect, promptfoo, lighteval or OpenAI Batch. Or a pandas or
        polars frame, a Hugging Face ``Dataset``, or a list of dicts or of questions.
    columns
        Where to find a standard column, such as ``{"question": "Text"}``. None turns a guess off.
    filter
        Which of lm-evaluation-harness's filters to use. By default the first.
    scorer
        Which of a log's scorers or metrics to use. By default the first.
    sheet
        The name or position of an Excel sheet.
    last_turn
        What a chat's final assistant turn is: the reference, as in training data, or the response.
    """
    require_choice("last_turn", last_turn, ("reference", "response"))
    options = Options(roles.checked(columns), filter, scorer, sheet, last_turn)
    if isinstance(source, str | os.PathLike):
        from probewidgets.readers.folders import read_path

        table, frame = read_path(Path(source).expanduser(), options)
    else:
        table = _in_memory(source, options)
        frame = standardise(table, options)
    if table.notes:
        logging.getLogger("probewidgets").warning("%s: %s.", table.source, ". ".join(table.notes))
    for hazard in table.hazards:
        warnings.warn(f"{table.source}: {hazard}.", ProbeWarning, stacklevel=2)
    frame.attrs = {"notes": [*table.notes, *table.hazards]}
    return frame


def _in_memory(source: Any, options: Options) -> Table:
    if isinstance(source, list | tuple | np.ndarray):
        return documents.records({1: list(source)}, "The list")
    if hasattr(source, "to_pandas") and hasattr(getattr(source, "features", None), "to_dict"):
        table = Table(unindexed(source.to_pandas()), "The data set")
        features.apply(table, source.features.to_dict(), options)
        return table
    if hasattr(source, "to_pandas"):
        source = source.to_pandas()
    if isinstance(source, pd.Series):
        source = source.rename("question").to_frame()
    if isinstance(source, pd.DataFrame):
        return Table(unindexed(source), "The frame")
    if isinstance(source, Mapping):
        if source and all(hasattr(split, "to_pandas") for split in source.values()):
            raise InputError(f"Pass one split of this data set: {', '.join(map(repr, source))}.")
        return documents.records({1: dict(source)}, "The dict")
    raise InputError(
        f"Cannot read a {type(source).__name__}. Pass a path, a frame, or a list of questions."
    )
