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
MEMORY = 256
"""New ground is measured against this many of a branch's latest tests."""
RECALLED = 512
"""The writer is told the outcomes of this many of the search's latest tests."""
_SHOWN = 12
"""The helper also hears of this many failures, and passes, from before the search."""
PAIRS = 4
"""At most so many pairs test one suspected trigger in a wave."""
USED_UP = "no change applies"
"""The reason with which the writer rejects a case that it can never change."""


@dataclass(frozen=True, slots=True)
class Order:
    """A choice that needs writing. The orders of a wave go to the writer together."""

    choice: Choice
    request: ProbeRequest

    def move(self, proposal: Proposal) -> Json:
        if proposal.case is not None and proposal.rejected is None:
            return self.choice.move(case=proposal.case.to_json(), change=proposal.change)
        shown = proposal.case
        return self.choice.move(
            rejected=proposal.rejected,
            spent=proposal.rejected == USED_UP and self.choice.node.case is not None,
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
        cases = [case for case in cases if not self._is_doubted(case.id)]
        self.id, self.name, self.cases = id, name, cases
        # A known-answer change of a pass that fails is the best evidence, so passes take turns.
        self.changes_passes = bool(cases) and not writes_new
        scored = [a for c in cases if (a := answers.get(c.id)) and a.verdict.score is not None]
        failures = [attempt for attempt in scored if attempt.failed(pass_mark)]
        passes = [attempt for attempt in scored if not attempt.failed(pass_mark)]
        turns = itertools.zip_longest(failures, [] if writes_new else passes)
        shown = (*failures[:_SHOWN], *passes[:_SHOWN]) if writes_new else ()
        self._answered = [ProbeOutcome(a.case, "", a.failed(pass_mark)) for a in shown]
        self._seeds = Seeds(attempt for turn in turns for attempt in turn if attempt)

    def has_seeds(self, tree: Tree) -> bool:
        return self._seeds.any_left(tree)

    def expand(
        self, tree: Tree, choices: Sequence[Choice], seen: set[str], rng: np.random.Generator
    ) -> Iterator[Json]:
        explored = [node.case for node in tree.branch_tests[self.id][-MEMORY:] if node.case]
        taken: set[str] = set()
        seeds = (seed for seed in self._seeds.left(tree) if seed.case.id not in taken)
        unlike = self._unlike(tree, explored, taken, rng)
        anchors: tuple[Case, ...] = ()
        outcomes = (*self._answered, *outcomes_of(tree.order[-RECALLED:]))
        has_passes = any(not o.failed and o.parent_failed is None for o in outcomes)
        # With a helper, the first failure of a wave takes the turns of later ones, for its pairs.
        micro = [at for at, c in enumerate(choices) if c.regime == "micro" and not c.dig]
        paired = micro[: 2 * min(PAIRS, len(micro) // 2)] if self._writes_new else []
        for at, choice in enumerate(choices):
            lot = int(rng.integers(2**31))
            if at in paired[1:]:
                continue
            if choice.regime == "micro" and choice.node.case is None:
                if (seed := next(seeds, None)) is None:
                    continue
                taken.add(seed.case.id)
                move, choice = Seeds.plant(seed, choice, tree)
                yield move
            worn_out = self._is_worn_out(choice.node, has_passes=has_passes)
            if not choice.dig and (worn_out or self._is_doubted(choice.node.id)):
                yield choice.move(spent=True)
                continue
            if choice.node.case is not None:
                request = replace(
                    self._micro_request(choice.node, lot, outcomes), paired=at in paired
                )
                yield from [Order(choice, request)] * (len(paired) if request.paired else 1)
                continue
            # With a helper, a third of macro still asks the data, whose references are given.
            case = next(unlike, None) if not self._writes_new or lot % 3 == 0 else None
            if case is not None:
                taken.add(case.id)
                yield from self._take_up(tree, case, choice, lot, outcomes)
            elif self._writes_new:
                anchors = anchors or self._representatives(explored, rng)
                yield Order(choice, ProbeRequest("macro", anchors, lot))
            else:
                yield choice.move(spent=True)

    def _is_doubted(self, id: str) -> bool:
        """Whether a person said that this case's answer is no failure. Its reference or its grading
        may then be at fault, and a change with a known answer would inherit that."""
        attempt = self._answers.get(id)
        if self._writes_new or attempt is None:
            return False
        return attempt.verdict.graded_by == "person" and not attempt.failed(self._pass_mark)

    def _is_worn_out(self, node: Node, *, has_passes: bool) -> bool:
        """Whether more known-answer changes of a failure would only report it as many.

        That is so if a change caused it. A case that failed by itself gets one turn of changes
        that keep its answer, as long as there are passes, on which they can find something new.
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
        self, node: Node, lot: int, outcomes: tuple[ProbeOutcome, ...]
    ) -> ProbeRequest:
        assert node.case is not None
        attempt = self._answers.get(node.id) if node.failed else None
        return ProbeRequest(
            "micro",
            (node.case,),
            lot,
            attempt.response if attempt else None,
            outcomes=outcomes,
            suspicion=self._suspicion(attempt) if attempt else None,
            lineage=tuple(above.label for above in node.lineage() if above.case),
        )

    def _suspicion(self, attempt: Attempt) -> str:
        """The name of the search's start, such as a mode's cause, and the grader's reason."""
        return f"One of the cases called “{self.name}”. {attempt.verdict.feedback or ''}".strip()

    def _take_up(
        self, tree: Tree, case: Case, choice: Choice, lot: int, outcomes: tuple[ProbeOutcome, ...]
    ) -> Iterator[Json]:
        """Ask a case of the data as it is. If the model has answered it, ask a change of it."""
        if case.id in self._answers:
            move, choice = Seeds.plant(self._answers[case.id], choice, tree)
            yield move
            yield Order(choice, ProbeRequest("macro", (case,), lot, outcomes=outcomes))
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

        cases = list({case.id: case for case in (*self.cases[: MEMORY // 4], *explored)}.values())
        if len(cases) <= REPRESENTATIVES:
            return tuple(cases)
        vectors, firsts = np.unique(self._vectors(cases), axis=0, return_index=True)
        count = min(REPRESENTATIVES, len(vectors))
        clusters = KMeans(count, n_init=1, random_state=int(rng.integers(2**31)))
        central = clusters.fit_transform(vectors).argmin(axis=0)
        return tuple(cases[index] for index in dict.fromkeys(firsts[central].tolist()))

    def _vectors(self, cases: Sequence[Case]) -> Vectors:
        return self._embed([case.question for case in cases])
