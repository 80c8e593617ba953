"""The two implementations of the `Propose` port: without a helper, and with one."""

from collections.abc import Callable, Collection, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from random import Random

from probewidgets.core.messages import Message
from probewidgets.core.records import Case, ProbeRequest, Proposal, Unreadable, probe_id
from probewidgets.methods.probes import prompts, rejections
from probewidgets.methods.probes.changes import Change, change
from probewidgets.methods.probes.changes.data import StudyData
from probewidgets.methods.probes.deriving import Derivation, Deriver
from probewidgets.methods.probes.lookups import Passage, consult
from probewidgets.methods.probes.screening import Seen, screen, tidy_answer
from probewidgets.methods.probes.verifying import Claim, verify

_OWN = "your own question"
_SELF_CHECKED = (
    "The model under test is also the helper, so it may share these derivations' mistakes."
)


@dataclass(frozen=True)
class Changer:
    """Proposes changes whose right answer is known."""

    data: StudyData
    rubric: str | None
    changes: Mapping[str, Change]
    writes_new = False

    def __call__(self, requests: Sequence[ProbeRequest], seen: Collection[str]) -> list[Proposal]:
        made: set[str] = set()
        taken = _AnyOf(self.data.fingerprints, seen, made)
        proposals = []
        for request in requests:
            judged = _is_judged(request, self.rubric)
            if not request.anchors:
                proposal = Proposal(None, rejected=rejections.NO_CHANGE)
            elif request.origin == "user":
                proposal = _own_question(request, taken, judged=judged)
            else:
                proposal = change(request, self.changes, taken, self.data, judged=judged)
            if proposal.case:
                made.add(proposal.case.fingerprint)
            proposals.append(proposal)
        return proposals


@dataclass(frozen=True)
class Writer:
    """Has the helper draft questions, then screens and verifies them."""

    changer: Changer
    derive: Deriver
    same_answer: Callable[[str, str], bool]
    helper_is_model: bool
    writes_new = True

    @property
    def rubric(self) -> str | None:
        return self.changer.rubric

    def __call__(self, requests: Sequence[ProbeRequest], seen: Collection[str]) -> list[Proposal]:
        anchors = (
            case.question
            for request in requests
            if request.origin != "user"
            for case in request.anchors
        )
        known = Seen(chain(self.changer.data.fingerprints, seen, anchors))
        drafts = self._drafts(requests)
        proposals: list[Proposal] = []
        claims: dict[int, Claim] = {}
        for index, request in enumerate(requests):
            judged = _is_judged(request, self.rubric)
            if request.origin == "user":
                earlier = (proposal.case.question for proposal in proposals if proposal.case)
                proposal = _own_question(request, {*seen, *earlier}, judged=judged)
                known.admit(request.anchors[0].question)
            else:
                proposal = _screened(request, drafts[index], known)
            case = proposal.case
            if case and not proposal.rejected and case.verification == "unverified":
                first = [Derivation(answer, case.evidence or "") for answer in case.reference]
                claims[index] = Claim(case.question, first)
            proposals.append(proposal)
        verify(claims.values(), self.derive, self.same_answer)
        return [
            self._concluded(proposal, claims[index]) if index in claims else proposal
            for index, proposal in enumerate(proposals)
        ]

    def _drafts(
        self, requests: Sequence[ProbeRequest]
    ) -> dict[int, prompts.OpenDraft | Unreadable]:
        drafts: dict[int, prompts.OpenDraft | Unreadable] = {}
        for judged, shape in ((False, prompts.Draft), (True, prompts.OpenDraft)):
            asks = {
                index: prompts.draft(
                    request,
                    self._background(request),
                    judged=judged,
                    rubric=_rubric(request, self.rubric),
                )
                for index, request in enumerate(requests)
                if request.origin != "user" and _is_judged(request, self.rubric) == judged
            }
            if asks:
                drafts.update(
                    zip(asks, self.derive.helper.ask(list(asks.values()), shape), strict=True)
                )
        return drafts

    def _background(self, request: ProbeRequest) -> list[Passage]:
        """Passages to write from, as a helper cannot know what the user's documents say."""
        tools = [tool for tool in self.derive.look_ups if tool.inspires]
        if not tools or not (request.topic or request.anchors):
            return []
        rng = Random(request.seed)
        passages, _ = consult(
            rng.choice(tools), request.topic or rng.choice(request.anchors).question
        )
        return (
            passages[:2]
            if request.origin == "micro"
            else rng.sample(passages, min(2, len(passages)))
        )

    def _concluded(self, proposal: Proposal, claim: Claim) -> Proposal:
        assert proposal.case
        case = replace(
            proposal.case,
            reference=(claim.answer,) if claim.answer else (),
            verification=claim.verification,
            evidence=claim.evidence + f"\n\n{_SELF_CHECKED}" * self.helper_is_model,
        )
        # A person wants to see the response to their question even if it cannot be scored.
        return replace(
            proposal, case=case, rejected=None if case.origin == "user" else claim.rejected
        )


class _AnyOf:
    """The union of some collections, without the cost of copying them for every batch."""

    def __init__(self, *parts: Container[object]) -> None:
        self._parts = parts

    def __contains__(self, question: object) -> bool:
        return any(question in part for part in self._parts)


def _rubric(request: ProbeRequest, rubric: str | None) -> str | None:
    return (request.anchors[0].extra.get("rubric") if request.anchors else None) or rubric


def _is_judged(request: ProbeRequest, rubric: str | None) -> bool:
    return bool(_rubric(request, rubric)) and not any(case.reference for case in request.anchors)


def _own_question(request: ProbeRequest, taken: Container[str], *, judged: bool) -> Proposal:
    given = request.anchors[0]
    case = replace(given, id=probe_id(given.question), origin="user")
    if case.reference:
        case = replace(
            case, verification="verified", evidence="The reference came with the question."
        )
    elif judged:
        case = replace(case, verification="judged", evidence="Graded by the rubric.")
    else:
        case = replace(
            case, verification="unverified", evidence="Give a reference to have it scored."
        )
    return Proposal(case, _OWN, rejections.COPY if case.question in taken else None)


def _screened(
    request: ProbeRequest, draft: prompts.OpenDraft | Unreadable, known: Seen
) -> Proposal:
    """The draft as a probe that is not verified yet, or rejected at no further cost."""
    if isinstance(draft, Unreadable):
        return Proposal(None, rejected=rejections.UNREADABLE)
    question = draft.question.strip()
    parent = request.anchors[0] if request.origin == "micro" else None
    case = Case(
        id=probe_id(question),
        question=question,
        origin=request.origin,
        parent=parent.id if parent else None,
        capability=parent.capability if parent else None,
    )
    if isinstance(draft, prompts.Draft):
        answer = tidy_answer(question, draft.answer)
        evidence = f"By the question's writer: {draft.working[:2000]}"
        case = replace(case, reference=(answer,), verification="unverified", evidence=evidence)
    else:
        answer, model = None, request.anchors[0] if request.anchors else case
        system = [turn for turn in model.earlier if turn.role == "system"]
        case = replace(
            case,
            verification="judged",
            evidence="Graded by the rubric.",
            # A rubric often asks whether the system prompt was obeyed.
            messages=(*system, Message("user", question)) if system else (),
            extra={name: model.extra[name] for name in ("rubric",) if name in model.extra},
        )
    made = prompts.variation_for(request, judged=answer is None) if parent else "new question"
    return Proposal(case, made, known.admit(question) or screen(question, answer, request))
