"""A digest of a function's code, to notice when it has been edited under the same name."""

import inspect
import sys
from functools import partial
from types import CodeType, FunctionType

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
    used = [value.__globals__.get(name) for name in _names(value.__code__)]
    used += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
    used += inspect.getclosurevars(value).nonlocals.values()
    return [_constant(value.__code__), *filter(None, (_parts(part, seen) for part in used))]


def _constant(value: object) -> object:
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, [_constant(c) for c in value.co_consts]]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)


def _names(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names(each))]
