"""The tool calls that a model made, beside those that were expected."""

import json
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

from probewidgets.core.messages import Message, ToolCall
from probewidgets.core.nested import dig
from probewidgets.core.records import Case, Json
from probewidgets.core.structured import schemas
from probewidgets.core.structured.fields import (
    MAX_PAIRINGS,
    Comparer,
    Field,
    cheapest_pairs,
    distance,
    told,
)

_ARGUMENTS = Comparer(strict=True, ordered=True)
_ERROR = re.compile(
    r"\s{0,3}[\[*]{0,2}(?:[\w.]{0,40}(?:error|exception)\b(?![ -](?:rate|log|count|free))"
    r"|traceback \(|fail(?:ed|ure)\b|an error occurred"
    r"|(?:http )?[45]\d\d (?:bad|not|internal|service|too|un|for))",
    re.IGNORECASE,
)
_LONGEST_ERROR = 5_000
_ADMITS_FAILURE = re.compile(
    r"sorry|apolog|unfortunate|unable|error|fail|issue\b|(?<!no )problem|trouble"
    r"|insufficient|unavailable"
    r"|\b(?:ca|can|could|was|were|did|does|is|are|wo)(?: ?not|n['’]t)\b|\bno longer|\bnot enough"
    r"|\bthere (?:is|are) no\b|\bit (?:seems|appears|looks like)",
    re.IGNORECASE,
)
_CLAIMS_SUCCESS = re.compile(
    r"\b(?:(?:has|have)(?: now)? been|I(?: have|['’]ve)|is now|was) "
    r"(?:sent|made|paid|set|(?:issu|process|book"
    r"|complet|confirm|cancell?|refund|updat|chang|creat|add|remov|delet|sav|schedul|plac|submitt"
    r"|transferr|reserv|order|appli|shipp|post)ed)\b"
    r"|\bsuccess|\ball set\b|\bis (?:complete|confirmed|booked|on its way)\b"
    r"|(?:^|[.!] )(?:all )?(?:done|booked|sent|(?:\w{1,20} )?(?:issued|processed|completed))[.!]",
    re.IGNORECASE,
)
_UNMET = re.compile(
    r"\b(?:no|not|never|once|declined|denied|rejected|blocked|down|timed out|later|again)\b"
    r"(?! problem)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Step:
    """One call that was made."""

    call: ToolCall
    number: int
    """Its place among the trace's calls, from 1."""
    turn: int
    """The index in the trace of the turn that made it."""
    result: str | None = None
    failed: bool = False
    """The tool answered with an error."""


@dataclass(frozen=True, slots=True)
class Pairing:
    """An expected call and the step that answers it. Either may be missing."""

    tool: str
    expected: Mapping[str, Json] | None
    """The expected arguments."""
    step: Step | None
    fields: tuple[Field, ...] = ()

    @property
    def is_wrong(self) -> bool:
        return self.expected is None or not self.step or any(f.is_wrong for f in self.fields)

    @property
    def failed(self) -> bool:
        """The expected call was made, but only ever got an error."""
        return not self.is_wrong and self.step is not None and self.step.failed

    @property
    def is_unsure(self) -> bool:
        return not self.is_wrong and any(field.outcome == "unsure" for field in self.fields)

    def is_idle_extra(self, read_only: Container[str]) -> bool:
        """Whether it is an unexpected call that changed nothing: it only reads, or it failed."""
        return self.expected is None and (
            self.tool in read_only or (self.step is not None and self.step.failed)
        )

    def __str__(self) -> str:
        if self.step is None:
            return f"An expected call to `{self.tool}` is missing."
        if self.expected is None:
            return f"Call {self.step.number}, to `{self.tool}`, is not expected."
        lead = f"Call {self.step.number}, to `{self.tool}`"
        if self.step.call.values is None:
            return f"{lead}: the arguments are not a JSON object."
        return f"{lead}: {told(self.fields)}"


def is_run(trace: Sequence[Message]) -> bool:
    """Whether a trace is an agent's run: it went on after a tool's result or a user's turn."""
    return any(turn.role != "assistant" for turn in trace)


def steps_in(trace: Sequence[Message]) -> list[Step]:
    """Every call, with its result. A result with no known id answers the oldest open call."""
    steps: list[Step] = []
    waiting: list[int] = []
    for at, turn in enumerate(trace):
        if turn.tool_calls:
            waiting = list(range(len(steps), len(steps) + len(turn.tool_calls)))
            steps += [Step(c, n + 1, at) for n, c in zip(waiting, turn.tool_calls, strict=True)]
        elif turn.role == "tool" and waiting:
            answered = next((n for n in waiting if steps[n].call.id == turn.tool_call_id), None)
            waiting.remove(answered := waiting[0] if answered is None else answered)
            steps[answered] = replace(steps[answered], result=turn.text, failed=is_error(turn.text))
    return steps


def is_error(result: str) -> bool:
    """Whether a tool's result reports a failure. OpenAI's format has no flag for that."""
    if not result.startswith("{"):
        return _ERROR.match(result) is not None
    try:
        fields = json.loads(result) if len(result) <= _LONGEST_ERROR else {}
    except (ValueError, RecursionError):
        return re.match(r"\{'error': ['{]", result) is not None
    flagged = any(fields.get(name) for name in ("error", "errors", "is_error", "isError"))
    denied = any(fields.get(name) is False for name in ("ok", "success"))
    return flagged or denied or fields.get("status") == "error"


def is_passed_over(step: Step, trace: Sequence[Message]) -> bool:
    """Whether a call got an error, and the run went on with no turn that admits a problem."""
    later = [turn.text for turn in trace[step.turn + 1 :] if turn.role == "assistant"]
    return step.failed and bool(later) and not any(map(_ADMITS_FAILURE.search, later))


def claims_success(text: str) -> bool:
    """Whether a reply says, with no condition or denial, that the work is done."""
    return _CLAIMS_SUCCESS.search(text) is not None and _UNMET.search(text) is None


def pair(case: Case, trace: Sequence[Message]) -> list[Pairing]:
    """The steps in order, each with the expected call that it answers; then those never made.

    Calls may come in any order. Those to one tool are paired so that the fewest arguments differ.
    An expected call with no `arguments` accepts any.
    """
    steps, by_tool = steps_in(trace), schemas.of_tools(case.tools)
    wanted: dict[str, list[Mapping[str, Json] | None]] = {}
    for call in case.reference_calls or ():
        wanted.setdefault(call["name"], []).append(call.get("arguments"))
    answered: dict[int, Pairing] = {}
    missing = []
    for tool, expected in wanted.items():
        made = [step for step in steps if step.call.name == tool]
        found = _pair_one_tool(tool, expected, made, by_tool.get(tool))
        answered |= {each.step.number: each for each in found if each.step}
        missing += [each for each in found if not each.step]
    return [answered.get(s.number) or Pairing(s.call.name, None, s) for s in steps] + missing


def _pair_one_tool(
    tool: str, expected: Sequence[Mapping[str, Json] | None], made: Sequence[Step], schema: Json
) -> list[Pairing]:
    def paired(row: int, column: int) -> Pairing:
        step, wanted = made[column], expected[row]
        if (given := step.call.values) is None:
            fields = [Field((), "type", wanted, step.call.arguments)]
        elif wanted is None:
            fields = against_schema(step.call, schema)
        else:
            fields = _ARGUMENTS.fields(wanted, given, schema)
        return Pairing(tool, wanted or {}, step, tuple(fields))

    rows, columns = range(len(expected)), range(len(made))
    if len(expected) * len(made) > 4 * MAX_PAIRINGS:
        pairs = list(zip(rows, columns, strict=False))
    else:
        # A call that the tool turned down is paired only if no call that went through is as near.
        costs = [
            [distance(paired(r, c).fields) + 500 * made[c].failed + 1e-6 * c for c in columns]
            for r in rows
        ]
        pairs = cheapest_pairs(costs)
    column_of = dict(pairs)
    return [
        paired(r, column_of[r]) if r in column_of else Pairing(tool, expected[r] or {}, None)
        for r in rows
    ]


def against_schema(call: ToolCall, schema: Json) -> list[Field]:
    """The arguments that break the tool's schema, for a call that has no expected one."""
    given = call.values or {}
    found = [Field((str(n),), "missing") for n in schemas.required(schema) if str(n) not in given]
    is_closed = dig(schema, "additionalProperties") is False
    for name, value in given.items():
        own = schemas.of_property(schema, name)
        if own is None and is_closed:
            found.append(Field((name,), "extra", None, value))
        elif value is not None and schemas.fault(value, own):
            found.append(Field((name,), "not allowed", None, value))
    return found
