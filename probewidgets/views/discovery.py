"""The failures that a discovery found: their rate, their topics and the cases."""

from itertools import accumulate

from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.methods.estimation.discovery import Discovery, Outcome, yield_of
from probewidgets.views import static
from probewidgets.views.cases import cases_json, rate_json
from probewidgets.views.view import Options, View

_SOURCES = {
    "pool": "picked from the data as likely failures",
    "generate": "written to resemble the hardest cases",
    "topics": "written across topics to resemble the hardest cases",
}


def _data(discovery: Discovery, options: Options) -> Json:
    setting, state, outcomes = discovery._setting, discovery._state, discovery._outcomes()
    by_topic: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        if outcome.topic:
            by_topic.setdefault(outcome.topic, []).append(outcome)
    ranked = sorted(by_topic, key=lambda topic: (-_failures(by_topic[topic]), topic))
    place = {topic: index for index, topic in enumerate(ranked)}
    # A topic's name may quote the questions, or be a column of the user's that does.
    named = options.texts or setting.topic_column == "task"

    known = {outcome.id: outcome for outcome in outcomes}
    picks = discovery.to_frame()
    picks = picks[picks["id"].isin(known)].assign(
        _topic=lambda frame: frame["id"].map(lambda id: place.get(known[id].topic or "", -1)),
        _failed=lambda frame: frame["score"] < setting.pass_mark,
    )
    picks = picks.sort_values("_failed", ascending=False, kind="stable")
    return {
        "model": setting.model,
        "source": _SOURCES[setting.strategy],
        "budget": state.budget,
        "running": state.running,
        "stopped": state.stopped,
        "rate": rate_json(yield_of(outcomes)),
        "found": list(accumulate(int(bool(outcome.failed)) for outcome in outcomes)),
        "entropy": discovery.topic_entropy,
        "coverage": discovery.coverage,
        "judged": picks.loc[picks["verification"] == "judged", "id"].nunique(),
        "helper_is_model": setting.helper_is_model,
        "topics_by": "source" if setting.topic_column else "rule",
        "topics": [
            {
                "name": topic if named else f"Topic {place[topic] + 1}",
                "failures": _failures(by_topic[topic]),
                "rate": rate_json(yield_of(by_topic[topic])),
            }
            for topic in ranked
        ],
        "cases": cases_json(picks, options.room, keep=["_topic", "_failed"]),
    }


def _failures(outcomes: list[Outcome]) -> int:
    return sum(bool(outcome.failed) for outcome in outcomes)


def _findings(data: Json) -> list[str]:
    if not data["rate"]["size"]:
        return []
    failing = [topic for topic in data["topics"] if topic["failures"]]
    findings = [
        f"{data['model']} fails {static.rate(data['rate'])} {data['source']}. They were meant to "
        "be hard, so this is not its error rate."
    ]
    if len(data["topics"]) > 1 and failing:
        spared = len(data["topics"]) - len(failing)
        findings.append(
            f"The topic with most of them is “{failing[0]['name']}”, with "
            f"{failing[0]['failures']:,}."
            + (f" {spared} of the {len(data['topics'])} topics tried had none." if spared else "")
        )
    if data["judged"]:
        findings.append(
            f"A judge graded {data['judged']:,} of them by the rubric, as they have no reference."
        )
    return findings


def _summary(data: Json) -> Markup:
    topics = [(t["name"], t["failures"], static.rate(t["rate"])) for t in data["topics"][:12]]
    failures = [row for row in data["cases"]["rows"] if row["_failed"]]
    spread = data["coverage"] is not None and (
        f"Topic entropy is {data['entropy']:.2f} bits, and coverage {data['coverage']:.2f}."
    )
    return static.join(
        static.paragraphs(
            *_findings(data) or ["No case has a score yet."], spread, data["stopped"]
        ),
        static.table(["Topic", "Failures", "Failure rate"], topics),
        failures and static.heading("Some failures"),
        static.cases(failures[:5]),
    )


VIEW = View(
    name="discovery",
    title="Discovered failures",
    result=Discovery,
    data=_data,
    summary=_summary,
    findings=_findings,
    public=("source", "topics_by", "topics.name"),
)
