"""The edits that define a mode by a sentence. Unlike the others, they may ask the helper."""

import textwrap

from probewidgets.core.edits import Edit
from probewidgets.errors import InputError, require_text
from probewidgets.methods.modes.arguments import id_of, look_up
from probewidgets.methods.modes.clustering import Heading
from probewidgets.methods.modes.curation import PREFIX, Effect, Pin
from probewidgets.methods.modes.defining import Found, examples
from probewidgets.methods.modes.definitions import Definition, identity_for
from probewidgets.methods.modes.editing import LONGEST_NAME, Editing
from probewidgets.methods.modes.ids import new_ids
from probewidgets.methods.modes.mode import Mode
from probewidgets.methods.modes.state import State

LONGEST_DEFINITION = 1_000
_LONGEST_TITLE = 90


class Defining(Editing):
    """The methods of `Modes` that write definitions."""

    stopped: str | None

    def define(self, description: str, *, name: str | None = None, again: bool = False) -> Edit:
        """Make a mode from a sentence, and find its members among all the failures.

        The helper checks each failure against the sentence. With no helper, the members are those
        whose errors are worded like it. Failures that you moved by hand stay where they are. The
        definition also applies to new failures, and to the study's other models.
        """
        text = require_text("description", description, LONGEST_DEFINITION)
        name = None if name is None else require_text("name", name, LONGEST_NAME)
        call = {"description": text, "name": name}
        if not again and (known := self._sources.log.find(f"{PREFIX}define", call)):
            return known
        # Not textwrap's own placeholder: it would replace all of a text that has no spaces.
        first, *more = textwrap.wrap(text, _LONGEST_TITLE)
        title = name or first + "…" * bool(more)
        definition = Definition(identity_for(text), title.rstrip("."), text, by="person")
        for mode in self._now().modes.values():
            if mode._card.heading.cause == definition.identity:
                raise InputError(f"{mode.id} was made from that sentence already.")
        found = self._find(definition)

        def effect(_: State) -> Effect:
            heading = Heading(
                definition.name,
                "person",
                description=text,
                cause=definition.identity,
                basis=found.basis,
            )
            [mode] = new_ids(self._sources.result_store, 1)
            pin = Pin(heading=heading, members=found.members)
            return Effect(starts={mode: pin}, defines=definition, basis=found.basis)

        return self._edit("define", call, effect, again)

    def redefine(self, mode: Mode | str, description: str, *, again: bool = False) -> Edit:
        """Give a mode a new definition, and sort the failures by it again, as `define` does."""
        text = require_text("description", description, LONGEST_DEFINITION)
        call = {"mode": id_of(mode), "description": text}
        if not again and (known := self._sources.log.find(f"{PREFIX}redefine", call)):
            return known
        now = look_up(self._now(), mode)
        if now.basis in ("test", "experiment"):
            raise InputError(f"{now.id} rests on evidence, not on a definition. Define a new mode.")
        identity = now._card.heading.cause or identity_for(text)
        definition = Definition(identity, now.name, text, now.fix, "person")
        found = self._find(definition)

        def effect(state: State) -> Effect:
            kept = {*found.members, *found.unchecked, *state.curation.by_hand}
            return Effect(
                mode=now.id,
                moves=found.members,
                releases=[key for key in now._card.members if key not in kept],
                defines=definition,
                basis=found.basis,
            )

        return self._edit("redefine", call, effect, again)

    def _find(self, definition: Definition) -> Found:
        state = self._now()
        curation, evidence = state.curation, state.evidence
        failures = [f for f in evidence.unclaimed if f.key not in curation.by_hand]
        moved = examples(curation, state.clustering, evidence.failures)
        found = self._sources.find(definition, failures, moved)
        self.stopped = found.stopped
        return found
