"""What is public stays as it is. Add a line to public_api.txt for a new name or option."""

import ast
import inspect
from pathlib import Path

import typer

import probewidgets as pw
from probewidgets.cli import app
from probewidgets.core.edits import Edit
from probewidgets.methods.attribution.result import Attribution
from probewidgets.methods.capabilities.node import Node
from probewidgets.methods.capabilities.tree import CapabilityTree
from probewidgets.methods.comparison import Comparison, Recheck
from probewidgets.methods.estimation.discovery import Discovery
from probewidgets.methods.estimation.estimate import Estimate
from probewidgets.methods.evaluation import Evaluation
from probewidgets.methods.experiments import Explanation
from probewidgets.methods.judges import TrainedJudge
from probewidgets.methods.modes import Mode, Modes
from probewidgets.methods.search.job import SearchJob
from probewidgets.methods.search.result import SearchTree
from probewidgets.methods.slices import Slice, Slices

RESULTS = (Attribution, CapabilityTree, Comparison, Discovery, Edit, Estimate, Evaluation)
RESULTS += (Mode, Modes, Node, Recheck, SearchJob, SearchTree, Slice, Slices)
RESULTS += (Explanation, TrainedJudge)


def call(name, function):
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return f"{name}{inspect.Signature(bare)}"


def assigned(kind):
    """The attributes that a class sets on its instances, which `inspect` cannot see."""
    own = (base for base in kind.__mro__ if base.__module__.startswith("probewidgets"))
    nodes = (node for base in own for node in ast.walk(ast.parse(inspect.getsource(base))))
    targets = (n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store))
    return {target.attr for target in targets if ast.unparse(target.value) == "self"}


def members(name, kind):
    found = dict.fromkeys(assigned(kind)) | dict(inspect.getmembers(kind))
    for member, value in sorted(found.items()):
        if not member.startswith("_"):
            yield call(f"{name}.{member}", value) if callable(value) else f"{name}.{member}"


def surface():
    for name in pw.__all__:
        value = getattr(pw, name)
        if inspect.isclass(value) and issubclass(value, Exception):
            yield f"pw.{name}"
            continue
        yield call(f"pw.{name}", value)
        if value in (pw.Study, pw.Sampler):
            yield from members(f"pw.{name}", value)
    for kind in RESULTS:
        yield from members(kind.__name__, kind)
    for name, command in typer.main.get_command(app).commands.items():
        yield f"probewidgets {name} {' '.join(option for p in command.params for option in p.opts)}"


def test_the_public_surface_is_the_pinned_one():
    assert list(surface()) == Path(__file__).with_name("public_api.txt").read_text().splitlines()
