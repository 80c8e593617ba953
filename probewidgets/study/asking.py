"""Getting a model's attempts: the stored ones first, then new ones, each graded and stored."""

import warnings
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from probewidgets.core.records import Attempt, Case, Request, Verdict
from probewidgets.core.wording import counted
from probewidgets.errors import InputError, ProbeWarning, StoreError, cannot_call
from probewidgets.grading.failed_calls import is_failed_call
from probewidgets.models import Model, revisions
from probewidgets.models.prompting import ALWAYS_GIVEN
from probewidgets.store import Store, StoredResults
from probewidgets.store.attempts import StoredAttempt
from probewidgets.study.marking import StudyGrader
from probewidgets.study.setup import Setup


def requests_for(model: Model, cases: Sequence[Case], store: Store) -> list[Request]:
    """A request for each case. A column that the model reads and a case lacks is passed as None."""
    lacking = [
        n for n in model.columns if n not in ALWAYS_GIVEN and any(n not in c.extra for c in cases)
    ]
    blanks = dict.fromkeys(filter(store.cases.has_extra_column, lacking))
    return [
        model.request(replace(case, extra={**blanks, **case.extra}) if blanks else case)
        for case in cases
    ]


@dataclass(frozen=True)
class Asking:
    """One call of the `Evaluate` port."""

    setup: Setup
    grader: StudyGrader
    name: str
    model: Model | None
    """None if it may not be called."""
    cases: Mapping[str, Case]
    overruled: Mapping[tuple[str, int], Verdict]
    drawn: bool
    """Whether the cases are a random draw, in its order, and so may enter rates."""
    repeats: int = 1
    """How many attempts each case needs."""

    def attempts(self) -> Generator[Attempt, None, None]:
        store, ids = self.setup.store, list(self.cases)
        if self.model:
            store.cases.add_probes(list(self.cases.values()))
            self._check_revision(self.model)
        halt = self.grader.catch_up(self.name, ids)
        stored = store.attempts.answers(self.name, ids)
        if self.model:
            self._forget_failed_calls(self.model, stored)
            stored = [answer for answer in stored if answer.verdict.status != "error"]
            stored = self._current(self.model, stored)
        missing = self._missing(stored)
        yield from self._attempts(stored)
        try:
            if not halt and missing:
                with closing(self._ask(list(missing))) as batches:
                    for batch in batches:
                        for answer in batch:
                            del missing[answer.id, answer.repeat]
                        yield from self._attempts(batch)
        finally:
            if self.drawn:
                # Only the cases before the first unanswered one are a random sample. A stored
                # answer after that gap was picked by another verb, perhaps for being hard, so it
                # must enter no rate.
                gap = next((ids.index(id) for id, _ in missing), len(ids))
                store.attempts.mark_drawn(self.name, ids[:gap])
        if halt:
            raise halt

    def _missing(self, stored: Sequence[StoredAttempt]) -> dict[tuple[str, int], None]:
        """The ids and repeats still to ask, in order. A recording may number its repeats freely."""
        counts = Counter(answer.id for answer in stored)
        held = {(answer.id, answer.repeat) for answer in stored}
        return dict.fromkeys(
            (id, repeat)
            for id in self.cases
            if self.model or counts[id] < self.repeats
            for repeat in range(self.repeats)
            if (id, repeat) not in held
        )

    def _ask(self, wanted: Sequence[tuple[str, int]]) -> Generator[list[StoredAttempt], None, None]:
        cases = [self.cases[id] for id, _ in wanted]
        model, store = self._callable(cases), self.setup.store
        requests = self._requests(model, wanted)
        described = caveat = None
        proven = store.attempts.has_answered(self.name)
        with closing(
            self.setup.runner.run(model, requests, role="model", proven=proven)
        ) as batches:
            for batch in batches:
                new = [StoredAttempt(*wanted[at], r, Verdict("unscored"), None) for at, r in batch]
                marked, halt = self.grader.mark(new, self.cases)
                store.attempts.put(self.name, marked, drawn=self.drawn)
                self._forget_failed_calls(model, marked)
                caveats = (model.caveat(cases[at], reply) for at, reply in batch)
                if not caveat and (caveat := next(filter(None, caveats), None)):
                    warnings.warn(caveat, ProbeWarning, stacklevel=1)
                if model.description != described:
                    store.model_table.describe(self.name, described := model.description)
                yield marked
                if halt:
                    raise halt

    def _check_revision(self, model: Model) -> None:
        """Warn if a named function is not the code that gave the answers stored under its name."""
        if model.revision is None:
            return
        store = self.setup.store
        documents, key = StoredResults(store.database, self.name), f"revision/{revisions.PYTHON}"
        recorded = documents.get(key)
        if recorded is None or not store.attempts.has_answered(self.name):
            with suppress(StoreError):  # A file that is read-only can still be replayed.
                documents.put(key, {"version": 1, "digest": model.revision})
        elif recorded["digest"] != model.revision:
            warnings.warn(
                f"The code of {self.name!r} has changed since its answers were stored, and those "
                "answers are reused. To test the new code, give it another model_name.",
                ProbeWarning,
                stacklevel=1,
            )

    def _forget_failed_calls(self, model: Model, answers: Sequence[StoredAttempt]) -> None:
        """Delete stored replies that grading found to be errors, such as "Error: 429"."""
        failed = [
            (a.id, a.repeat)
            for a in answers
            if a.verdict.status == "error"
            and a.reply is not None
            and is_failed_call(self.cases[a.id], a.reply.text.strip())
        ]
        if failed:
            self.setup.store.ledger.forget(list(map(model.key, self._requests(model, failed))))

    def _current(self, model: Model, answers: list[StoredAttempt]) -> list[StoredAttempt]:
        """Leaves out the answers given before an edit to a further column that the model reads."""
        if not any(name in case.extra for name in model.columns for case in self.cases.values()):
            return answers
        keys = list(map(model.key, self._requests(model, [(a.id, a.repeat) for a in answers])))
        replies = self.setup.store.ledger.replies(keys)
        return [
            answer
            for answer, key in zip(answers, keys, strict=True)
            if answer.reply and key in replies and replies[key].text == answer.reply.text
        ]

    def _requests(self, model: Model, wanted: Sequence[tuple[str, int]]) -> list[Request]:
        requests = requests_for(model, [self.cases[id] for id, _ in wanted], self.setup.store)
        return [replace(r, sample=repeat) for r, (_, repeat) in zip(requests, wanted, strict=True)]

    def _callable(self, cases: Sequence[Case]) -> Model:
        if self.model is None:
            raise cannot_call(self.name, f"This needs {counted(len(cases), 'new answer')}")
        self.setup.require_grader()
        if blank := [case.id for case in cases if not case.fingerprint]:
            raise InputError(
                f"Case {blank[0]!r} has no question text, so no model can be asked it. Load the "
                "data with its questions: pw.load(source, columns={'question': ...})."
            )
        return self.model

    def _attempts(self, answers: Iterable[StoredAttempt]) -> Iterator[Attempt]:
        for answer in answers:
            reply = answer.reply if answer.reply and answer.reply.error is None else None
            verdict = self.overruled.get((answer.id, answer.repeat), answer.verdict)
            yield Attempt(
                self.cases[answer.id].answered_with(reply),
                self.name,
                reply.text if reply else None,
                verdict.under(self.setup.pass_mark),
                answer.repeat,
                reply.reasoning if reply else None,
                reply.trace if reply else (),
            )
