"""One derivation of each question's answer, made from only what the model will be given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from probewidgets.core.ports import Helper, RunPython
from probewidgets.core.records import Case, Unreadable
from probewidgets.methods.probes import prompts, rejections
from probewidgets.methods.probes.lookups import LookUp, Passage, consult
from probewidgets.methods.probes.programs import computes, output_of, same_method, unfenced
from probewidgets.methods.probes.screening import MAX_ANSWER, mentions, tidy_answer, wrong_answers

MAX_REPAIRS = 3
_MAX_EVIDENCE = 2_000
_SHORTEST_QUOTATION = 3
"""In words. Anything shorter occurs by chance, unless it is all that the source said."""


@dataclass(frozen=True)
class Derivation:
    """An answer and how it was reached, or the reason why none was."""

    answer: str
    evidence: str
    rejected: str | None = None
    program: str = ""

    def __str__(self) -> str:
        outcome = self.rejected.capitalize() if self.rejected else f"Answer: {self.answer}"
        return f"{outcome}. {self.evidence}"


@dataclass(frozen=True)
class Deriver:
    """Lets the helper plan, and carries out each plan with the tool that it chose."""

    helper: Helper
    run: RunPython
    look_ups: Sequence[LookUp]
    labels: Sequence[str] = ()

    def __call__(
        self, cases: Sequence[Case], turn: int, earlier: Sequence[str]
    ) -> list[Derivation]:
        """A derivation for each case. Those of different turns share no reply.

        `earlier` has, for each case, a program whose method may not be used again, or nothing.
        """
        asks = [prompts.plan(case, self.look_ups, self.labels, turn) for case in cases]
        tools = {tool.name.casefold(): tool for tool in self.look_ups}
        done: dict[int, Derivation] = {}
        programs: dict[int, str] = {}
        sources: dict[int, list[Passage]] = {}
        for at, plan in enumerate(self.helper.ask(asks, prompts.Plan, sample=turn)):
            question = cases[at].question
            if isinstance(plan, Unreadable):
                done[at] = _failed(rejections.UNREADABLE, plan.reason)
            elif (name := plan.tool.strip().casefold()) == "python":
                programs[at] = plan.input
            elif name in tools:
                passages, error = consult(tools[name], plan.input or question)
                if passages:
                    sources[at] = passages
                else:
                    done[at] = _failed(rejections.NO_SOURCE, error or f"{name}: {plan.input}")
            elif name == "reasoning" and plan.input.strip():
                done[at] = _found(question, plan.answer, f"By reasoning: {plan.input}")
            elif name == "none":
                done[at] = _failed(rejections.UNCHECKABLE, plan.input)
            else:
                done[at] = _failed(rejections.UNREADABLE, f"No usable plan for {plan.tool!r}.")
        done |= self._compute(cases, programs, turn, earlier) | self._read(cases, sources, turn)
        return [done[at] for at in range(len(cases))]

    def _compute(
        self, cases: Sequence[Case], programs: dict[int, str], turn: int, earlier: Sequence[str]
    ) -> dict[int, Derivation]:
        done: dict[int, Derivation] = {}
        for repairs in range(MAX_REPAIRS + 1):
            problems = {}
            for at, code in programs.items():
                done[at], problem = self._execute(cases[at], unfenced(code), earlier[at])
                if problem:
                    problems[at] = prompts.repair(cases[at], code, problem, repairs + 1)
            if not problems or repairs == MAX_REPAIRS:
                break
            replies = self.helper.ask(list(problems.values()), prompts.Repair, sample=turn)
            programs = {
                at: reply.code
                for at, reply in zip(problems, replies, strict=True)
                # The same program would only fail again, perhaps after using up its time.
                if not isinstance(reply, Unreadable) and reply.code != programs[at]
            }
        return done

    def _execute(self, case: Case, code: str, earlier: str) -> tuple[Derivation, str | None]:
        """What a program derives, and the problem to mend if it has one."""
        execution = self.run(code)
        output = output_of(execution)
        given = "\n".join([*(turn.text for turn in case.chat), *case.passages])
        if execution.error or not output:
            reason, problem = rejections.BROKEN_CODE, execution.error or "It printed nothing."
        elif not computes(code, output, given, self.run):
            reason = rejections.STATED_ANSWER
            problem = "Its output does not depend on the question's values."
        elif earlier and same_method(code, earlier):
            reason = rejections.SAME_METHOD
            problem = "This method has been used already. Reach the answer by other operations."
        else:
            evidence = f"By Python:\n{code.strip()}"
            found = _found(case.question, _without_float_noise(output), evidence)
            return replace(found, program=code), None
        return _failed(reason, f"{problem}\n{code.strip()}"), problem

    def _read(
        self, cases: Sequence[Case], sources: dict[int, list[Passage]], turn: int
    ) -> dict[int, Derivation]:
        asks = [prompts.read(cases[at], passages) for at, passages in sources.items()]
        readings = self.helper.ask(asks, prompts.Reading, sample=turn) if asks else []
        return {
            at: _grounded(cases[at].question, reading, passages)
            for (at, passages), reading in zip(sources.items(), readings, strict=True)
        }


def _grounded(
    question: str, reading: prompts.Reading | Unreadable, passages: list[Passage]
) -> Derivation:
    """The reading's answer, if its quotation is really in a passage and holds that answer."""
    if isinstance(reading, Unreadable):
        return _failed(rejections.UNREADABLE, reading.reason)
    quotation = _flat(reading.quotation).strip('"')
    if not quotation or not reading.answer.strip():
        return _failed(rejections.NO_SOURCE, "The passages do not settle the question.")
    passage = next((passage for passage in passages if quotation in _flat(passage.text)), None)
    if passage is None:
        return _failed(rejections.INVENTED_QUOTATION, f'"{reading.quotation}"')
    evidence = f'From {passage.source}: "{reading.quotation}"'
    answer = tidy_answer(question, reading.answer)
    # Scripts that put no spaces between words say as much in a dozen characters.
    long_enough = len(quotation.split()) >= _SHORTEST_QUOTATION or len(quotation) >= 12
    holds_answer = wrong_answers(question, answer) is not None or mentions(quotation, answer)
    if holds_answer and (long_enough or quotation == _flat(passage.text)):
        return _found(question, answer, evidence)
    return _failed(rejections.UNSUPPORTED, evidence)


def _found(question: str, answer: str, evidence: str) -> Derivation:
    if not answer.strip() or len(answer) > MAX_ANSWER:
        return _failed(rejections.UNCHECKABLE, evidence)
    return Derivation(tidy_answer(question, answer), evidence[:_MAX_EVIDENCE])


def _failed(reason: str, evidence: str) -> Derivation:
    return Derivation("", evidence[:_MAX_EVIDENCE], reason)


def _flat(text: str) -> str:
    return " ".join(text.casefold().translate(str.maketrans("‘’“”", "''\"\"")).split())


def _without_float_noise(output: str) -> str:
    whole, point, decimals = output.removeprefix("-").partition(".")
    return (
        f"{float(output):.13g}"
        if point and (whole + decimals).isdecimal() and len(whole) < 12
        else output
    )
