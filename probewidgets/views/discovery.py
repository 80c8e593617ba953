"""The failures that a discovery found: their rate, their topics and the cases."""

from itertools import accumulate

import pandas as pd
from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.methods.estimation.discovery import Discovery, Outcome, yield_of
from probewidgets.views import static
from probewidgets.views.cases import chosen_json, page_json, rate_json, with_words
from probewidgets.views.view import Options, View

_KEPT = ("_topic", "_failed")
_SOURCES = {
    "pool": "picked from the data as likely failures",
    "generate": "written to resemble the hardest cases",
    "topics": "written across topics to resemble the hardest cases",
}


def _topics(outcomes: list[Outcome]) -> dict[str, list[Outcome]]:
    """Those with the most failures first."""
    by_topic: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        if outcome.topic:
            by_topic.setdefault(outcome.topic, []).append(outcome)
    return dict(sorted(by_topic.items(), key=lambda item: (-_failures(item[1]), item[0])))


def _picks(discovery: Discovery, outcomes: list[Outcome]) -> pd.DataFrame:
    """Failures first, each with its topic's place in `_topics`."""
    place = {o.id: at for at, topic in enumerate(_topics(outcomes).values()) for o in topic}
    picks = discovery.to_frame()
    picks = picks[picks["id"].isin([outcome.id for outcome in outcomes])].assign(
        _topic=lambda frame: [place.get(id, -1) for id in frame["id"]],
        _failed=lambda frame: frame["score"] < discovery._setting.pass_mark,
    )
    return picks.sort_values("_failed", ascending=False, kind="stable")


def _data(discovery: Discovery, options: Options) -> Json:
    setting, state, outcomes = discovery._setting, discovery._state, discovery._outcomes()
    picks = _picks(discovery, outcomes)
    # When not all fit, the topics take turns, with their failures before any pass.
    turns = picks.groupby("_topic").cumcount() + len(picks) * ~picks["_failed"]
    sizes = picks.groupby("_topic")["_failed"].agg(["size", "sum"])
    # A topic's name may quote the questions, or be a column of the user's that does.
    named = options.texts or setting.topic_column == "task"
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
                "name": topic if named else f"Topic {place + 1}",
                "failures": _failures(own),
                "rate": rate_json(yield_of(own)),
                "rows": sizes["size"].get(place, 0),
                "failed_rows": sizes["sum"].get(place, 0),
            }
            for place, (topic, own) in enumerate(_topics(outcomes).items())
        ],
        "failed_rows": picks["_failed"].sum(),
        "cases": chosen_json(picks, turns, options.room, _KEPT),
    }


def _fetch(
    discovery: Discovery, topic: int | None, failures: bool, words: str, start: int, count: int
) -> Json:
    found = _picks(discovery, discovery._outcomes())
    found = found if topic is None else found[found["_topic"] == topic]
    found = found[found["_failed"]] if failures else found
    return page_json(with_words(found, words), start, count, _KEPT)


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
    queries={"cases": _fetch},
    public=("source", "topics_by", "topics.name"),
)
