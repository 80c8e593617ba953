"""Comparing studies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from probewidgets.core.wording import listing
from probewidgets.errors import InputError, ModelError
from probewidgets.methods.comparison import Comparison, Findings, Groupings, Node, Side
from probewidgets.methods.modes.definitions import Definition
from probewidgets.study.verbs import compared_modes, failure_modes, trees
from probewidgets.study.workspace import Verbs, Workspace

_QUICK_TEXTS = 5_000
"""With more texts than this to embed, the view builds the capability tree only when asked to."""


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
    first = workspaces[0]
    groupings = Groupings(
        partial(_nodes, first), partial(_modes, workspaces), partial(_tree_is_quick, first)
    )
    return Comparison(sides, groupings)


def _side(name: str, workspace: Workspace) -> Side:
    sample = partial(workspace.sample, extract=False)
    attempts = partial(workspace.attempts, extract=False)
    return Side(name, workspace.pass_mark, sample, attempts, workspace.log.revision)


def _models_of(workspace: Workspace, names: Sequence[str] | None) -> list[Workspace]:
    stored = workspace.setup.store.model_table.kinds()
    for name in names or ():
        if name not in stored:
            raise InputError(f"The study has no model {name!r}. {listing('It has:', stored)}")
    chosen = names or [name for name in stored if name in workspace.models()]
    return [Workspace(workspace.setup, None, name).offline() for name in chosen]


@contextmanager
def _needing(verb: str, workspace: Workspace) -> Iterator[None]:
    """Wrap offline work, so that a missing reply gives an error that says what to run first."""
    try:
        yield
    except ModelError as error:
        raise ModelError(
            f"This needs new embeddings, and comparing calls no endpoint. Run {verb}() on the "
            f"study of {workspace.model}, then compare again."
        ) from error


def _modes(workspaces: Sequence[Workspace]) -> list[Findings]:
    states, findings = [], []
    defined: dict[Definition, str] = {}
    for workspace in workspaces:
        with _needing("failure_modes", workspace):
            states.append(failure_modes.modes_of(workspace)._now())
        defined |= compared_modes.definitions_in(workspace, states[-1])
    for workspace, state in zip(workspaces, states, strict=True):
        with _needing("failure_modes", workspace):
            findings.append(compared_modes.findings_of(workspace, state, defined))
    return findings


def _tree_is_quick(workspace: Workspace) -> bool:
    if len(workspace.setup.store.cases.ids()) <= _QUICK_TEXTS:
        return True
    cases = workspace.cases()
    texts = cases["capability"].fillna(cases["question"])
    return texts.nunique() <= _QUICK_TEXTS or trees.last(workspace) is not None


def _nodes(workspace: Workspace) -> list[Node]:
    with _needing("capabilities", workspace):
        tree = trees.tree_of(workspace)
    return [
        Node(node.id, node.name, tree.branches[node.parent].id if at else None, tree.cases(at))
        for at, node in enumerate(tree.branches)
    ]
