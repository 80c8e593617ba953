"""What an evaluation shows beside the accuracy: further metrics, and how steady the repeats are."""

import numpy as np
import pandas as pd

from probewidgets.core import frames
from probewidgets.core.statistics import Rate

CONSISTENCY = ("always", "sometimes", "never", "untested")


def metric_rates(attempts: pd.DataFrame) -> dict[str, Rate]:
    """Each metric's mean over the cases that it scored, with repeats averaged per case."""
    columns = frames.metric_columns(attempts)
    means = attempts[columns].groupby(attempts["id"], sort=False).mean()
    return {name.removeprefix(frames.METRIC): Rate.of(means[name]) for name in columns}


def consistency(attempts: pd.DataFrame, pass_mark: float) -> "pd.Series[str]":
    """By id, whether a case that was asked more than once passes always, sometimes or never.

    It is `untested` when its repeats without a score could have made that `sometimes`.
    """
    scores = attempts["score"]
    marks = pd.DataFrame({"passed": scores >= pass_mark, "failed": scores < pass_mark, "asked": 1})
    counts = marks.groupby(attempts["id"], sort=False).sum()
    passed, failed, asked = (counts[counts["asked"] > 1][name] for name in marks)
    kinds = [passed == asked, (passed > 0) & (failed > 0), failed == asked]
    return pd.Series(np.select(kinds, CONSISTENCY[:3], "untested"), asked.index, dtype=object)
