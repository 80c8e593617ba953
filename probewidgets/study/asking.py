"""Getting a model's attempts: the stored ones first, then new ones, each graded and stored."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from probewidgets.core.records import Attempt, Case, Verdict
from probewidgets.core.wording import counted
from probewidgets.errors import InputError, cannot_call
from probewidgets.models import Model
from probewidgets.store.attempts import StoredAttempt
from probewidgets.study.marking import StudyGrader
from probewidgets.study.setup import Setup


@dataclass(frozen=True)
class Asking:
    """One call of the `Evaluate` port."""

    setup: Setup
    marker: StudyGrader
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
        halt = self.marker.catch_up(self.name, ids)
        stored = store.attempts.answers(self.name, ids)
        if self.model:
            stored = [answer for answer in stored if answer.verdict.status != "error"]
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
                # Stored answers beyond the first gap were picked by something else, perhaps for
                # being hard, and a draw that stopped early never reached them.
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
        requests = [replace(model.request(self.cases[id]), sample=repeat) for id, repeat in wanted]
        described = None
        proven = store.attempts.has_answered(self.name)
        with closing(
            self.setup.runner.run(model, requests, role="model", proven=proven)
        ) as batches:
            for batch in batches:
                new = [StoredAttempt(*wanted[at], r, Verdict("unscored"), None) for at, r in batch]
                marked, halt = self.marker.mark(new, self.cases)
                store.attempts.put(self.name, marked, drawn=self.drawn)
                if model.description != described:
                    store.model_table.describe(self.name, described := model.description)
                yield marked
                if halt:
                    raise halt

    def _callable(self, cases: Sequence[Case]) -> Model:
        if self.model is None:
            raise cannot_call(self.name, f"This needs {counted(len(cases), 'new answer')}")
        if self.setup.lacks_grader:
            raise InputError(
                f"This study was graded by {self.setup.reopened['grader']}, which its file does "
                "not hold. Pass it again: pw.Study.open(path, grader=...)."
            )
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
