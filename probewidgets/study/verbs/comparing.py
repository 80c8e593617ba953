"""Comparing studies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from probewidgets.core.wording import listing
from probewidgets.errors import InputError, ModelError
from probewidgets.methods.comparison import Comparison, Failure, Mode, Node, Side
from probewidgets.methods.modes import evidence
from probewidgets.study.verbs import failure_modes, trees
from probewidgets.study.workspace import Verbs, Workspace


def compare(*studies: Verbs, models: Sequence[str] | None = None) -> Comparison:
    """Compare models on the cases that they share. This calls none of them.

    Parameters
    ----------
    *studies
        Two or more studies, oldest version first. Or one, to compare the models in its file.
    models
        With one study, which of its models to compare, and in what order.

    Returns
    -------
    Comparison
        The paired difference, the capability nodes and cases that changed, and how the failure
        modes moved.
    """
    for study in studies:
        if not isinstance(study, Verbs):
            raise InputError(
                f"compare takes studies, not a {type(study).__name__}. Make a pw.Study."
            )
    workspaces = [study._workspace.offline() for study in studies]
    if len(workspaces) == 1:
        workspaces = _models_of(workspaces[0], models)
    elif models is not None:
        raise InputError(
            "models= picks among the models of one study. Pass one study, or no models=."
        )
    if len(workspaces) < 2:
        raise InputError(
            "compare needs two models. Make a second with other = study.with_model(...), run "
            "other.evaluate(), and pass both."
        )
    seen: Counter[str] = Counter()
    sides = []
    for workspace in workspaces:
        seen[name := workspace.model or "no model"] += 1
        label = name if seen[name] == 1 else f"{name} #{seen[name]}"
        sides.append(_side(label, workspace))
    return Comparison(sides, partial(_nodes, workspaces[0]))


def _side(name: str, workspace: Workspace) -> Side:
    def edits() -> int:
        return len(workspace.log.entries()) + len(workspace.shared_log.entries())

    modes = partial(_modes, workspace)
    return Side(name, workspace.pass_mark, workspace.sample, workspace.attempts, modes, edits)


def _models_of(workspace: Workspace, names: Sequence[str] | None) -> list[Workspace]:
    stored = workspace.setup.store.model_table.kinds()
    for name in names or ():
        if name not in stored:
            raise InputError(f"The study has no model {name!r}. {listing('It has:', stored)}")
    chosen = names or [name for name in stored if name in workspace.models()]
    return [Workspace(workspace.setup, None, name).offline() for name in chosen]


@contextmanager
def _needing(verb: str, workspace: Workspace) -> Iterator[None]:
    """An embedder that is an endpoint costs money, and a comparison spends none."""
    try:
        yield
    except ModelError as error:
        raise ModelError(
            f"This needs new embeddings, and comparing calls no endpoint. Run {verb}() on the "
            f"study of {workspace.model}, then compare again."
        ) from error


def _modes(workspace: Workspace) -> tuple[list[Mode], list[Failure]]:
    with _needing("failure_modes", workspace):
        state = failure_modes.modes_of(workspace)._now()
    failures, homes = state.evidence.failures, state.curation.mode_of
    modes = []
    for mode in state.active:
        card, task = mode._card, mode._members[0].attempt.case.task
        mechanism = (task, card.heading.clue) if card.heading.clue else None
        # A merged card stands for the slip of each mode that went into it.
        absorbed = (state.clustering.headings.get(id) for id in card.absorbed)
        clues = {heading.clue for heading in absorbed if heading and heading.clue}
        merged = {each for f in mode._members for each in _mechanisms(f) if each[1] in clues}
        cases = {failure.attempt.case.id for failure in mode._members}
        modes.append(
            Mode(mode.id, mode.name, cases, mechanism, card.pinned, merged if mechanism else set())
        )
    shown = {None, *(mode.id for mode in modes)}
    return modes, [
        Failure(
            key[0],
            homes.get(key),
            _mechanisms(failure) if homes.get(key) in shown else (),
            _is_proved(failure),
        )
        for key, failure in failures.items()
    ]


def _mechanisms(failure: evidence.Failure) -> list[tuple[str | None, str]]:
    telling = (clue for clue in failure.clues if not clue.vague or _is_proved(failure))
    return [(failure.attempt.case.task, name) for clue in telling for name in clue.names]


def _is_proved(failure: evidence.Failure) -> bool:
    return any(clue.wider for clue in failure.clues)


def _nodes(workspace: Workspace) -> list[Node]:
    with _needing("capabilities", workspace):
        tree = trees.tree_of(workspace)
    return [
        Node(node.id, node.name, tree.branches[node.parent].id if at else None, tree.cases(at))
        for at, node in enumerate(tree.branches)
    ]
