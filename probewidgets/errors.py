"""Errors that users see. Each names the value, what would be accepted, and the next step."""

from collections.abc import Iterable

from probewidgets.core.wording import listing


class ProbeError(Exception):
    """The base of every error that probewidgets raises on purpose."""


class InputError(ProbeError, ValueError):
    """An argument, file or table that cannot be used as given."""


class StoreError(ProbeError):
    """The study file cannot be read or written."""


class ModelError(ProbeError):
    """A model cannot be called: no key, a failed download, a dead server, or only a recording."""


class CapReached(ProbeError):
    """`max_calls` or `max_cost` allows no further request.

    Verbs catch it and return what they have, with its message as the reason for stopping.
    """


class ProbeWarning(UserWarning):
    """Something that changes how a result should be read."""


def require_count(name: str, value: object, *, at_least: int = 1) -> int:
    """Return `value` as a whole number, such as a budget, or say what is wrong with it."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < at_least:
        raise InputError(f"{name}={value!r} is not usable. Pass a whole number from {at_least} up.")
    return int(value.__index__())


def require_text(what: str, value: object, longest: int) -> str:
    """Return `value` stripped, or say what is wrong in words that suit a form as well as a call."""
    if not isinstance(value, str):
        raise InputError(f"The {what} must be text, not {value!r:.60}.")
    if not (text := value.strip()):
        raise InputError(f"The {what} is empty. Write at least one character.")
    if len(text) > longest:
        raise InputError(
            f"The {what} has {len(text):,} characters. Shorten it to {longest:,} or fewer."
        )
    return text


def require_choice(name: str, value: object, choices: Iterable[str | None]) -> None:
    """Check an option against its few values. For a `Literal`, pass `typing.get_args` of it."""
    known = list(choices)
    if not isinstance(value, str | None) or value not in known:
        raise InputError(f"{name}={value!r:.60} is not known. {listing('Pass one of', known)}.")


def cannot_call(model: str, need: str) -> ModelError:
    """The error for work that needs answers of a recorded model, or of none."""
    why = f"{model!r} is a recording, which is never called" if model else "the study has no model"
    return ModelError(
        f"{need}, but {why}. Use study.with_model(...) with a function, a name or an Endpoint."
    )
