"""Probes from a set of cases, written by the helper or by changes whose answer is known."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from probewidgets.core.ports import Embed, Vectors
from probewidgets.core.records import Attempt, Case, Json, ProbeOutcome, ProbeRequest, Proposal
from probewidgets.methods.search.seeds import Seeds
from probewidgets.methods.search.selection import Choice
from probewidgets.methods.search.tree import Node, Tree

REPRESENTATIVES = 5
CANDIDATES = 4
"""Macro takes the least familiar of this many cases, so only a part of the data is embedded."""
MAX_TESTS_COMPARED = 256
"""How unfamiliar a case is, is measured against this many of a branch's latest tests."""
MAX_OUTCOMES_RECALLED = 512
"""The writer is told the outcomes of this many of the search's latest tests."""
_EARLIER_ANSWERS_SHOWN = 12
"""The helper also hears of this many failures, and passes, from before the search."""
MAX_PAIRS = 4
"""At most so many pairs test one suspected trigger in a wave."""
NO_CHANGE_APPLIES = "no change applies"
"""The reason with which the writer rejects a case that it can never change."""


@dataclass(frozen=True, slots=True)
class UnwrittenProbe:
    """A chosen node whose probe has yet to be written. Those of a wave are written together."""

    choice: Choice
    request: ProbeRequest

    def move(self, proposal: Proposal) -> Json:
        if proposal.case is not None and proposal.rejected is None:
            return self.choice.move(case=proposal.case.to_json(), change=proposal.change)
        shown = proposal.case
        return self.choice.move(
            rejected=proposal.rejected,
            spent=proposal.rejected == NO_CHANGE_APPLIES and self.choice.node.case is not None,
            question=shown and shown.question,
            evidence=shown and shown.evidence,
        )


def outcomes_of(nodes: Sequence[Node]) -> tuple[ProbeOutcome, ...]:
    """The scored tests among these nodes."""
    return tuple(
        ProbeOutcome(node.case, node.label, node.failed, node.parent.failed)
        for node in nodes
        if node.case is not None and node.failed is not None and node.parent is not None
    )


def _answer_of(case: Case) -> object:
    return case.reference, case.reference_calls


class CaseSpace:
    """The `SearchSpace` of a data set, a node, a mode or some chosen cases."""

    def __init__(
        self,
        id: str,
        name: str,
        cases: Sequence[Case],
        *,
        answers: Mapping[str, Attempt],
        writes_new: bool,
        embed: Embed,
        pass_mark: float,
    ) -> None:
        self._answers, self._writes_new, self._embed = answers, writes_new, embed
        self._pass_mark = pass_mark
        cases = [case for case in cases if not self._was_marked_correct(case.id)]
        self.id, self.name, self.cases = id, name, cases
        # A pass that fails after a harmless change is the best evidence. So with no helper, the
        # seeds alternate between failures and passes.
        self.changes_passes = bool(cases) and not writes_new
        scored = [a for c in cases if (a := answers.get(c.id)) and a.verdict.score is not None]
        failures = [attempt for attempt in scored if attempt.failed(pass_mark)]
        passes = [attempt for attempt in scored if not attempt.failed(pass_mark)]
        turns = itertools.zip_longest(failures, [] if writes_new else passes)
        shown = (
            (*failures[:_EARLIER_ANSWERS_SHOWN], *passes[:_EARLIER_ANSWERS_SHOWN])
            if writes_new
            else ()
        )
        self._answered = [ProbeOutcome(a.case, "", a.failed(pass_mark)) for a in shown]
        self._seeds = Seeds(attempt for turn in turns for attempt in turn if attempt)

    def has_seeds(self, tree: Tree) -> bool:
        return self._seeds.any_left(tree)

    def expand(
        self, tree: Tree, choices: Sequence[Choice], seen: set[str], rng: np.random.Generator
    ) -> Iterator[Json]:
        explored = [
            node.case for node in tree.branch_tests[self.id][-MAX_TESTS_COMPARED:] if node.case
        ]
        taken: set[str] = set()
        seeds = (seed for seed in self._seeds.left(tree) if seed.case.id not in taken)
        unlike = self._unlike(tree, explored, taken, rng)
        anchors: tuple[Case, ...] = ()
        outcomes = (*self._answered, *outcomes_of(tree.order[-MAX_OUTCOMES_RECALLED:]))
        has_passes = any(not o.failed and o.parent_failed is None for o in outcomes)
        # With a helper, the wave's first micro choice gets pairs of probes, with and without a
        # suspected trigger. They use up the places of the micro choices that follow it.
        micro = [at for at, c in enumerate(choices) if c.regime == "micro" and not c.dig]
        paired = micro[: 2 * min(MAX_PAIRS, len(micro) // 2)] if self._writes_new else []
        for at, choice in enumerate(choices):
            request_seed = int(rng.integers(2**31))
            if at in paired[1:]:
                continue
            if choice.regime == "micro" and choice.node.case is None:
                if (seed := next(seeds, None)) is None:
                    continue
                taken.add(seed.case.id)
                move, choice = Seeds.add_to_tree(seed, choice, tree)
                yield move
            has_enough = self._has_enough_variants(choice.node, has_passes=has_passes)
            if not choice.dig and (has_enough or self._was_marked_correct(choice.node.id)):
                yield choice.move(spent=True)
                continue
            if choice.node.case is not None:
                request = replace(
                    self._micro_request(choice.node, request_seed, outcomes), paired=at in paired
                )
                yield from [UnwrittenProbe(choice, request)] * (
                    len(paired) if request.paired else 1
                )
                continue
            # With a helper, a third of macro probes are still unasked cases of the data, whose
            # references need no verifying.
            case = next(unlike, None) if not self._writes_new or request_seed % 3 == 0 else None
            if case is not None:
                taken.add(case.id)
                yield from self._ask_data_case(tree, case, choice, request_seed, outcomes)
            elif self._writes_new:
                anchors = anchors or self._representatives(explored, rng)
                yield UnwrittenProbe(choice, ProbeRequest("macro", anchors, request_seed))
            else:
                yield choice.move(spent=True)

    def _was_marked_correct(self, id: str) -> bool:
        """Whether a person overruled this case's failure.

        Its reference or its grading may then be at fault, and a change that keeps the reference
        would inherit that.
        """
        attempt = self._answers.get(id)
        if self._writes_new or attempt is None:
            return False
        return attempt.verdict.graded_by == "person" and not attempt.failed(self._pass_mark)

    def _has_enough_variants(self, node: Node, *, has_passes: bool) -> bool:
        """Whether more known-answer changes of a failure would only count the same failure again.

        That is so if a change caused the failure. A case that failed by itself gets one round of
        changes that keep its answer. After that, passes are changed instead, if there are any.
        """
        parent = node.parent
        if self._writes_new or not node.failed or node.case is None or parent is None:
            return False
        if parent.failed is False:
            return True
        answer = node.case.reference
        relatives = (other.case for other in (parent, *node.children) if other.case)
        return has_passes and any(case.reference == answer for case in relatives)

    def _micro_request(
        self, node: Node, request_seed: int, outcomes: tuple[ProbeOutcome, ...]
    ) -> ProbeRequest:
        assert node.case is not None
        case, attempt = node.case, self._answers.get(node.id)
        # The tree has the case as it was first asked, and a person may have corrected it since.
        if attempt and _answer_of(attempt.case) != _answer_of(case):
            case = attempt.case
        attempt = attempt if node.failed else None
        return ProbeRequest(
            "micro",
            (case,),
            request_seed,
            attempt.response if attempt else None,
            outcomes=outcomes,
            suspicion=self._suspicion(attempt) if attempt else None,
            lineage=tuple(above.label for above in node.lineage() if above.case),
        )

    def _suspicion(self, attempt: Attempt) -> str:
        """The name of the search's start, such as a mode's cause, and the grader's reason."""
        return f"One of the cases called “{self.name}”. {attempt.verdict.feedback or ''}".strip()

    def _ask_data_case(
        self,
        tree: Tree,
        case: Case,
        choice: Choice,
        request_seed: int,
        outcomes: tuple[ProbeOutcome, ...],
    ) -> Iterator[Json]:
        """Ask a case of the data as it is. If the model has answered it, ask a change of it."""
        if case.id in self._answers:
            move, choice = Seeds.add_to_tree(self._answers[case.id], choice, tree)
            yield move
            yield UnwrittenProbe(
                choice, ProbeRequest("macro", (case,), request_seed, outcomes=outcomes)
            )
        else:
            yield choice.move(case=case.to_json(), change="a case unlike those explored")

    def _unlike(
        self, tree: Tree, explored: Sequence[Case], taken: set[str], rng: np.random.Generator
    ) -> Iterator[Case]:
        """Cases from outside the tree, each far from all that went before."""
        left = [
            case
            for case in self.cases
            if case.id not in tree.nodes and not (self._writes_new and case.id in self._answers)
        ]
        known = list(self._vectors(explored)) if explored and left else []
        while left:
            drawn = rng.choice(len(left), min(CANDIDATES, len(left)), replace=False)
            vectors = self._vectors([left[index] for index in drawn])
            best = int((vectors @ np.array(known).T).max(axis=1).argmin()) if known else 0
            known.append(vectors[best])
            if (case := left.pop(drawn[best])).id not in taken:
                yield case

    def _representatives(
        self, explored: Sequence[Case], rng: np.random.Generator
    ) -> tuple[Case, ...]:
        """The case at the centre of each cluster of what has been seen."""
        from sklearn.cluster import KMeans

        cases = list(
            {case.id: case for case in (*self.cases[: MAX_TESTS_COMPARED // 4], *explored)}.values()
        )
        if len(cases) <= REPRESENTATIVES:
            return tuple(cases)
        vectors, firsts = np.unique(self._vectors(cases), axis=0, return_index=True)
        count = min(REPRESENTATIVES, len(vectors))
        clusters = KMeans(count, n_init=1, random_state=int(rng.integers(2**31)))
        central = clusters.fit_transform(vectors).argmin(axis=0)
        return tuple(cases[index] for index in dict.fromkeys(firsts[central].tolist()))

    def _vectors(self, cases: Sequence[Case]) -> Vectors:
        return self._embed([case.question for case in cases])
