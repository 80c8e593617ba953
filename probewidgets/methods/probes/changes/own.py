"""The changes that a user chooses or writes, as `search(changes=...)` takes them."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from probewidgets.core.records import Case
from probewidgets.errors import InputError, require_choice
from probewidgets.methods.probes.changes import CHANGES, Change
from probewidgets.methods.probes.changes.data import StudyData

PREFIX = "your change: "
_WEIGHT = 8


def chosen_changes(given: list[object]) -> dict[str, Change]:
    """The built-in changes that are named, or else all of them, and one for each function."""
    named: dict[str, Change] = {}
    own: dict[str, Change] = {}
    for each in given:
        if isinstance(each, str):
            require_choice("changes", each, CHANGES)
            named[each] = CHANGES[each]
        elif not callable(each):
            raise InputError(
                f"changes= holds {each!r}. Pass functions from a question to a changed question, "
                f"or names among {', '.join(map(repr, CHANGES))}."
            )
        elif (name := getattr(each, "__name__", type(each).__name__)) and PREFIX + name in own:
            raise InputError(
                f"Two functions in changes= are called {name!r}, so their probes could not be "
                "told apart. Define each with `def` and a name of its own."
            )
        else:
            own[PREFIX + name] = _change_by(each, name)
    return (named or CHANGES) | own


def subject_of(name: str) -> str | None:
    """What a card calls the change of this name. None if it is no known-answer change."""
    if name.startswith(PREFIX):
        return f"Your change “{name.removeprefix(PREFIX)}”"
    return CHANGES[name].subject if name in CHANGES else None


def _change_by(function: Callable[[str], object], name: str) -> Change:
    def make(case: Case, rng: Random, _: StudyData) -> Case | None:
        try:
            made = function(case.question)
        except Exception as error:
            raise InputError(
                f"The change {name!r} raised {error!r} on {case.question[:80]!r}. It takes a "
                "question, and should return None where it does not apply."
            ) from error
        given = [] if made is None else made if isinstance(made, list | tuple) else [made]
        if not all(isinstance(text, str) for text in given):
            raise InputError(
                f"The change {name!r} returned {made!r:.80}. It should return the changed "
                "question, a list of them to choose from, or None."
            )
        texts = [text for text in map(str, given) if text.strip()]
        return replace(case, question=rng.choice(texts)) if texts else None

    reason = f"The answer is the parent's, as your function `{name}` is taken to keep it."
    return Change(make, _WEIGHT, name, reason, adds_noise=True)
