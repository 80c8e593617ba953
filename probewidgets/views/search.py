"""The search tree's view. The browser names a node by its place in the tree's order of growth."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
from markupsafe import Markup

from probewidgets.core.edits import Edit
from probewidgets.core.records import Json
from probewidgets.core.wording import counted
from probewidgets.errors import InputError, cannot_call
from probewidgets.methods.search.result import Job, SearchTree
from probewidgets.methods.search.tree import Node
from probewidgets.views import static
from probewidgets.views.cases import FETCH_ROOM, cases_json, shorten
from probewidgets.views.view import Options, View

_ROOM_WHILE_GROWING = 150_000
_SMALLEST_CASE = 250
"""Characters. It bounds how many cases are worth putting in a frame."""
_REJECTIONS = 40


def _data(tree: SearchTree, options: Options) -> Json:
    record, job = tree._record, tree._job
    state = job.state if job else "done"
    counts = tree.summary()
    nodes = record.nodes()
    places = {node.id: place for place, node in enumerate(nodes)}
    outcomes = "".join(_outcome(tree, node) for node in nodes)
    room = options.room if state == "done" else min(options.room, _ROOM_WHILE_GROWING)
    wanted = _most_telling(nodes, outcomes)[: room // _SMALLEST_CASE]
    return {
        "model": tree._model,
        "state": state,
        "steerable": bool(job and job._steerable),
        "budget": record.budget,
        "counts": counts,
        "stopped": tree.stopped,
        "notes": tree._notes,
        "parents": [places.get(node.parent.id, -1) if node.parent else -1 for node in nodes],
        "kinds": "".join(map(_kind, nodes)),
        "outcomes": outcomes,
        "names": _branch_names(nodes, options.texts),
        "dropped": [place for place, node in enumerate(nodes) if node.dropped],
        "cases": {places[case["id"]]: case for case in _cases(tree, wanted, room, options.texts)},
        "rejections": [
            {"reason": rejection["rejected"]}
            | {
                key: shorten(rejection[key], 600)
                for key in ("question", "evidence")
                if rejection.get(key)
            }
            for rejection in tree._rejections()[-_REJECTIONS:]
        ],
    }


def _branch_names(nodes: Sequence[Node], texts: bool) -> dict[int, str]:
    """Any name but a task's may come from a column, or from the words of the questions."""
    tasks = {node.case.task for node in nodes if node.case}
    branches = [(place, node.label) for place, node in enumerate(nodes) if node.case is None]
    return {
        place: name if texts or name in tasks else f"Branch {number}"
        for number, (place, name) in enumerate(branches, 1)
    }


def _kind(node: Node) -> str:
    """`b`ranch, `s`eed from before the search, `M`acro or `m`icro."""
    if node.number is None:
        return "s" if node.case else "b"
    return "M" if node.regime == "macro" else "m"


def _outcome(tree: SearchTree, node: Node) -> str:
    """`f`ailed, `p`assed, `u`nscored, `w`aiting, or `-` for a branch."""
    attempt = tree._record.answers.get(node.id)
    if attempt is None:
        return "w" if node.case else "-"
    if attempt.verdict.score is None:
        return "u"
    return "f" if attempt.failed(tree._record.tree.pass_mark) else "p"


def _most_telling(nodes: Sequence[Node], outcomes: str) -> list[Node]:
    """Probes in the order in which they are kept when not all fit in the page.

    First come a person's, then pairs in which a small change flipped the verdict, then failures.
    """
    outcome = {node.id: letter for node, letter in zip(nodes, outcomes, strict=True)}
    first = [node for node in nodes if node.case and node.case.origin == "user"]
    for node in nodes:
        if node.parent and {outcome[node.id], outcome.get(node.parent.id)} == {"f", "p"}:
            first += [node, node.parent]
    failed = [node for node in nodes if outcome[node.id] == "f"]
    return list(dict.fromkeys([*first, *failed, *(node for node in nodes if node.case)]))


def _cases(tree: SearchTree, nodes: list[Node], room: int, texts: bool = True) -> list[Json]:
    # How a probe was changed quotes the values of its parameters.
    frame = tree._frame(nodes) if texts else tree._frame(nodes).drop(columns="change")
    return list(cases_json(frame, room, keep=["change"])["rows"])


def _branches(data: Json) -> list[tuple[str, int, int, int]]:
    """Each branch's name, answers, failures and passes beside a failure. Most failures first."""
    branch: list[int] = []
    tallies: Counter[tuple[int, str]] = Counter()
    for place, parent in enumerate(data["parents"]):
        branch.append(place if parent < 0 else branch[parent])
        outcome = data["outcomes"][place]
        if data["kinds"][place] in "Mm" and outcome != "w":
            tallies[branch[place], "answers"] += 1
            tallies[branch[place], "failures"] += outcome == "f"
            tallies[branch[place], "flips"] += {outcome, data["outcomes"][parent]} == {"f", "p"}
    rows = [
        (name, tallies[at, "answers"], tallies[at, "failures"], tallies[at, "flips"])
        for at, name in ((int(place), name) for place, name in data["names"].items())
    ]
    return sorted(rows, key=lambda row: -row[2])


def _findings(data: Json) -> list[str]:
    counts, branches = data["counts"], _branches(data)
    probes = counted(counts["answered"], "probe")
    if not counts["failed"]:
        return [f"A search found no failure in {probes}."]
    found = f"A search found {counted(counts['failed'], 'failure')} in {probes}"
    if len(branches) > 1:
        worst = [
            f"{name} ({failed} of {asked})" for name, asked, failed, _ in branches[:3] if failed
        ]
        listed = " and ".join(filter(None, [", ".join(worst[:-1]), worst[-1]]))
        found += f", most of all in {listed}"
    return [f"{found}. Probes are chosen to be hard, so this is not an error rate."]


def _summary(data: Json) -> Markup:
    rejected = data["counts"]["rejected"]
    failures = [
        case for place, case in data["cases"].items() if data["outcomes"][int(place)] == "f"
    ]
    return static.join(
        static.paragraphs(*_findings(data), data["stopped"], *data["notes"]),
        static.table(
            ["Branch", "Answers", "Failures", "Changes that flipped the outcome"], _branches(data)
        ),
        static.table(["Proposals rejected", "Count"], rejected.items()),
        static.cases(failures[:8]),
    )


def _job(tree: SearchTree) -> Job:
    if tree._job is None:
        raise InputError("This search was read from the study. Run it again to steer it.")
    return tree._job


def _node(tree: SearchTree, place: int) -> Node:
    return tree._record.tree.order[place]


def _overrule(tree: SearchTree, node: int, score: float) -> Edit:
    [attempt] = tree._record.attempts_at([_node(tree, node)])
    return tree._overrule(attempt.case.id, score, repeat=attempt.repeat, again=True)


def _select(tree: SearchTree, places: list[int]) -> pd.DataFrame:
    tree._selected = [_node(tree, place).id for place in places]
    return tree.selection


def _search_selection(tree: SearchTree, nodes: list[int], budget: int) -> Job:
    if tree._search_from is None:
        raise cannot_call(tree._model, "A search needs new answers")
    return tree._search_from(_select(tree, nodes), budget)


def _fetch(tree: SearchTree, nodes: list[int]) -> Json:
    places = {_node(tree, place).id: place for place in nodes}
    cases = _cases(tree, [_node(tree, place) for place in nodes], FETCH_ROOM)
    return {places[case["id"]]: case for case in cases}


VIEW = View(
    name="search",
    title="Search tree",
    result=SearchTree,
    data=_data,
    summary=_summary,
    findings=_findings,
    actions={
        "pause": lambda tree: _job(tree).pause(),
        "resume": lambda tree: _job(tree).resume(),
        "stop": lambda tree: _job(tree).stop(),
        "add_budget": lambda tree, budget: _job(tree).add_budget(budget, again=True),
        "dig": lambda tree, node: _job(tree).dig(_node(tree, node).id, again=True),
        "drop": lambda tree, node: _job(tree).drop(_node(tree, node).id, again=True),
        "ask": lambda tree, question, reference: _job(tree).ask(question, reference),
        "overrule": _overrule,
        "search": _search_selection,
    },
    queries={"cases": _fetch},
    select=_select,
    public=(
        *("state", "kinds", "outcomes"),
        *("names", "notes", "counts.rejected"),
        "rejections.reason",
    ),
)
