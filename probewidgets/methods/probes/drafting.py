"""Has the helper draft questions, singly or in pairs. Nothing here is verified yet."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from probewidgets.core.ports import Helper
from probewidgets.core.records import Case, ProbeRequest, Proposal, Unreadable, probe_id
from probewidgets.methods.probes import prompts, rejections, triggers
from probewidgets.methods.probes.changes.data import StudyData
from probewidgets.methods.probes.lookups import LookUp, Passage, consult
from probewidgets.methods.probes.screening import tidy_answer


def rubric_for(request: ProbeRequest, rubric: str | None) -> str | None:
    """The rubric that will grade the probe. None if it needs a reference."""
    if any(case.reference or case.reference_calls is not None for case in request.anchors):
        return None
    return (request.anchors[0].extra.get("rubric") if request.anchors else None) or rubric


@dataclass(frozen=True)
class Drafter:
    helper: Helper
    look_ups: Sequence[LookUp]
    rubric: str | None
    data: StudyData

    def __call__(self, requests: Mapping[int, ProbeRequest]) -> dict[int, Proposal]:
        """A proposal for each request. One whose pair was not written gets a plain variant."""
        drafts = self._pairs({at: r for at, r in requests.items() if r.paired})
        rest = {
            # Paired requests share a seed, and would all get the same stored reply.
            at: replace(r, paired=False, seed=r.seed + at) if r.paired else r
            for at, r in requests.items()
            if at not in drafts
        }
        for judged, shape in ((False, prompts.Draft), (True, prompts.OpenDraft)):
            chosen = {at: r for at, r in rest.items() if bool(self._rubric(r)) == judged}
            asks = [
                prompts.draft(r, self._background(r), self._rubric(r), self.data.labels)
                for r in chosen.values()
            ]
            replies = self.helper.ask(asks, shape) if asks else []
            for (at, request), reply in zip(chosen.items(), replies, strict=True):
                if isinstance(reply, Unreadable):
                    drafts[at] = Proposal(None, rejected=rejections.UNREADABLE)
                elif request.origin == "micro":
                    made = prompts.variation_for(request, judged=judged)
                    drafts[at] = Proposal(self._probe(request, reply), made)
                else:
                    drafts[at] = Proposal(self._probe(request, reply), "new question")
        return drafts

    def _pairs(self, requests: Mapping[int, ProbeRequest]) -> dict[int, Proposal]:
        """One call writes all the pairs of a seed, so that they test the same trigger."""
        groups: defaultdict[int, list[int]] = defaultdict(list)
        for at, request in requests.items():
            groups[request.seed].append(at)
        firsts = [(requests[places[0]], places) for places in groups.values()]
        asks = [
            prompts.pairs(
                r, len(places) // 2, self._background(r), self._rubric(r), self.data.labels
            )
            for r, places in firsts
        ]
        replies = self.helper.ask(asks, prompts.Pairs) if asks else []
        drafts: dict[int, Proposal] = {}
        for (request, places), reply in zip(firsts, replies, strict=True):
            if isinstance(reply, Unreadable) or not reply.trigger.strip():
                continue
            trigger = triggers.tidy_trigger(reply.trigger, triggers.triggers_in(request.outcomes))
            written = (
                Proposal(self._probe(request, draft), side + trigger)
                for pair in reply.pairs
                for side, draft in (
                    (triggers.WITH, pair.with_trigger),
                    (triggers.WITHOUT, pair.without_trigger),
                )
            )
            drafts.update(zip(places, written, strict=False))
        return drafts

    def _probe(self, request: ProbeRequest, draft: prompts.OpenDraft) -> Case:
        """The draft, with the turns, passages, images, tools and settings of its source."""
        source = prompts.source_of(request)
        parent = source if request.origin == "micro" else None
        case = Case(
            id="",
            question=draft.question.strip(),
            messages=source.messages,
            passages=source.passages,
            images=source.images,
            tools=source.tools,
            origin=request.origin,
            parent=parent.id if parent else None,
            capability=parent.capability if parent else None,
            extra=self.data.settings_of(source),
        )
        case = replace(case, id=probe_id(case.fingerprint))
        if isinstance(draft, prompts.Draft) and not self._rubric(request):
            return replace(
                case,
                reference=(tidy_answer(case.question, draft.answer),),
                verification="unverified",
                evidence=f"By the question's writer: {draft.working[:2000]}",
            )
        rubric = {name: source.extra[name] for name in ("rubric",) if name in source.extra}
        return replace(
            case,
            verification="judged",
            evidence="Graded by the rubric.",
            extra={**case.extra, **rubric},
        )

    def _rubric(self, request: ProbeRequest) -> str | None:
        return rubric_for(request, self.rubric)

    def _background(self, request: ProbeRequest) -> list[Passage]:
        """Passages to write from, as a helper cannot know what the user's documents say."""
        tools = [tool for tool in self.look_ups if tool.inspires]
        if not tools or not (request.topic or request.anchors):
            return []
        rng = Random(request.seed)
        query = request.topic or rng.choice(request.anchors).question
        passages, _ = consult(rng.choice(tools), query)
        if request.origin == "micro":
            return passages[:2]
        return rng.sample(passages, min(2, len(passages)))
