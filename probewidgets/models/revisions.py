"""A digest of a function's code, to notice when it has been edited under the same name."""

import dis
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType

from probewidgets.core.records import digest

PYTHON = sys.implementation.cache_tag
"""Digests are of bytecode, so only those from the same version of Python can be compared."""
_LIBRARY_FOLDERS = ("site-packages", "dist-packages", sys.base_prefix + "/lib")


def revision_of(function: object) -> str:
    """Covers the code, the user's other functions that it names, and the texts that they read.

    Comments and layout do not count. Nor do lists, numbers and objects outside the function, which
    are often counters, caches or clients that differ from one run to the next.
    """
    return digest(_parts(function, set()))


def _parts(value: object, seen: set[int]) -> object:
    if isinstance(value, str):
        return value
    if id(value) in seen or not callable(value) or isinstance(value, type):
        return None
    seen.add(id(value))
    if isinstance(value, partial):
        return [_parts(part, seen) for part in (value.func, *value.args, *value.keywords.values())]
    if not isinstance(value, FunctionType):
        owner = value.__self__ if inspect.ismethod(value) else value
        methods = [m for m in vars(type(owner)).values() if isinstance(m, FunctionType)]
        inner = [getattr(value, "__func__", None), getattr(value, "__wrapped__", None), *methods]
        return [_parts(part, seen) for part in inner if isinstance(part, FunctionType)]
    if any(folder in value.__code__.co_filename for folder in _LIBRARY_FOLDERS):
        return _parts(getattr(value, "__wrapped__", None), seen)
    used = [*_read_by(value), *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
    return [_constant(value.__code__), *filter(None, (_parts(part, seen) for part in used))]


def _constant(value: object) -> object:
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, [_constant(c) for c in value.co_consts]]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)


def _read_by(function: FunctionType) -> Iterator[object]:
    """The globals and enclosed values that it uses, and the functions that it calls in modules."""
    steps = list(_steps(function.__code__))
    for step, following in pairwise(steps):
        if step.opname == "LOAD_GLOBAL":
            value = function.__globals__.get(step.argval)
            in_module = isinstance(value, ModuleType) and isinstance(following.argval, str)
            yield vars(value).get(following.argval) if in_module else value
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable is not assigned yet.
            yield cell.cell_contents


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _steps(constant)
