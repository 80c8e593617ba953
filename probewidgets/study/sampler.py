"""`pw.Sampler`: estimation and discovery for a user's own harness."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from probewidgets.core.ports import Vectors
from probewidgets.errors import InputError, require_count
from probewidgets.methods.estimation import tables
from probewidgets.methods.estimation.pool import Goal, Pool
from probewidgets.methods.estimation.priors import Kind, Method, PriorInputs
from probewidgets.methods.estimation.sampling import AskAndTell


class Sampler(AskAndTell):
    """Picks the cases that are worth running, and estimates the accuracy on all from them.

    Parameters
    ----------
    history
        Earlier models' scores, from 0 to 1: a row per case, indexed by id, and a column per model.
        It may have gaps. What `pw.load` gives works too. None if there is no history.
    questions
        The cases to pick from: a Series from id to text, or a list of ids. Else the history's.
    goal
        `"accuracy"` picks the most telling cases, and `"failures"` the likeliest to fail.
    seed
        The same seed and scores give the same picks.
    prior
        What guides the picks: `"scores"` of the history, `"embeddings"` of the texts, embeddings
        `"tuned"` on `elsewhere`, or `"none"`. `"auto"` takes the best that there is.
    method
        `"paper"` runs ProEval's quadrature and superlevel rule as published.
    elsewhere
        Results on other benchmarks, shaped like `history`. With a history, they select the earlier
        models that resemble `model`. With a `question` column, they tune the embeddings.
    model
        The tested model's name in `elsewhere`.
    embedder
        As for `pw.Study`. The default is a small local model, loaded only if texts are embedded.

    Examples
    --------
    >>> sampler = pw.Sampler(history)
    >>> for _ in range(5):
    ...     sampler.tell({id: run(id) for id in sampler.ask(10)})
    >>> sampler.estimate()
    0.71 [0.63, 0.79] from 50 of 1,319 cases
    """

    def __init__(
        self,
        history: "pd.DataFrame | pd.Series[Any] | None" = None,
        *,
        questions: "pd.Series[str] | Iterable[Any] | None" = None,
        goal: Goal = "accuracy",
        seed: int = 0,
        prior: Kind = "auto",
        method: Method = "default",
        elsewhere: pd.DataFrame | None = None,
        model: str | None = None,
        embedder: object = None,
    ) -> None:
        seed = require_count("seed", seed, at_least=0)
        scores = None if history is None else tables.history_table(history)
        if questions is not None:
            texts = tables.question_table(questions)
        elif scores is not None:
            given = tables.texts_in(history, scores.index)
            texts = pd.Series(None, scores.index, dtype=object) if given is None else given
        else:
            raise InputError(
                "With no history, a Sampler needs questions=: a Series from id to text, or a list "
                "of ids."
            )

        def embed(batch: Sequence[str]) -> Vectors:
            from probewidgets import models, store

            return models.embedder(embedder, models.Runner(store.Store(None).ledger))(batch)

        known = PriorInputs(texts, scores, elsewhere, model)
        super().__init__(Pool(known.prior(prior, embed, seed), method, goal, seed))
