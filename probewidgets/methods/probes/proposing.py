"""The two implementations of the `Propose` port: without a helper, and with one."""

from collections.abc import Callable, Collection, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from probewidgets.core.records import ProbeRequest, Proposal, probe_id
from probewidgets.methods.probes import rejections
from probewidgets.methods.probes.changes import Change, change
from probewidgets.methods.probes.changes.data import StudyData
from probewidgets.methods.probes.deriving import Derivation, Deriver
from probewidgets.methods.probes.drafting import Drafter, rubric_for
from probewidgets.methods.probes.screening import Seen, screen
from probewidgets.methods.probes.triggers import WITHOUT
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
            judged = bool(rubric_for(request, self.rubric))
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

    def __call__(self, requests: Sequence[ProbeRequest], seen: Collection[str]) -> list[Proposal]:
        data, rubric = self.changer.data, self.changer.rubric
        to_write = {at: r for at, r in enumerate(requests) if r.origin != "user"}
        # No derivation can verify expected tool calls, so such cases are changed and not rewritten.
        changed = {at: r for at, r in to_write.items() if _expects_calls(r)}
        changes = dict(zip(changed, self.changer(list(changed.values()), seen), strict=True))
        drafter = Drafter(self.derive.helper, self.derive.look_ups, rubric, data)
        drafts = drafter({at: r for at, r in to_write.items() if at not in changed})
        anchors = (case.fingerprint for request in to_write.values() for case in request.anchors)
        known = Seen(chain(data.fingerprints, seen, anchors))
        proposals: list[Proposal] = []
        claims: dict[int, Claim] = {}
        for index, request in enumerate(requests):
            if request.origin == "user":
                earlier = (proposal.case.fingerprint for proposal in proposals if proposal.case)
                judged = bool(rubric_for(request, rubric))
                proposal = _own_question(request, {*seen, *earlier}, judged=judged)
                known.admit(request.anchors[0].fingerprint)
            else:
                proposal = changes.get(index) or _screened(request, drafts[index], known, proposals)
            case = proposal.case
            if case and not proposal.rejected and case.verification == "unverified":
                first = [Derivation(answer, case.evidence or "") for answer in case.reference]
                claims[index] = Claim(replace(case, reference=()), first)
            proposals.append(proposal)
        verify(claims.values(), self.derive, self.same_answer)
        return [
            self._concluded(proposal, claims[index]) if index in claims else proposal
            for index, proposal in enumerate(proposals)
        ]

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


def _expects_calls(request: ProbeRequest) -> bool:
    return bool(request.anchors) and request.anchors[0].reference_calls is not None


def _own_question(request: ProbeRequest, taken: Container[str], *, judged: bool) -> Proposal:
    given = request.anchors[0]
    case = replace(given, id=probe_id(given.fingerprint), origin="user")
    if case.reference or case.reference_calls is not None:
        case = replace(
            case, verification="verified", evidence="The reference came with the question."
        )
    elif judged:
        case = replace(case, verification="judged", evidence="Graded by the rubric.")
    else:
        case = replace(
            case, verification="unverified", evidence="Give a reference to have it scored."
        )
    return Proposal(case, _OWN, rejections.COPY if case.fingerprint in taken else None)


def _screened(
    request: ProbeRequest, draft: Proposal, known: Seen, earlier: Sequence[Proposal]
) -> Proposal:
    """The draft, rejected if that can be done at no further cost."""
    if (case := draft.case) is None:
        return draft
    # The two of a pair may differ in no more than the spelling of a number.
    has_twin = draft.change.startswith(WITHOUT) and not earlier[-1].rejected
    repeated = known.admit(case.fingerprint, may_be_near=has_twin)
    answer = case.reference[0] if case.reference else None
    return replace(draft, rejected=repeated or screen(case.question, answer, request))
