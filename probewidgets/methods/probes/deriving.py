"""One derivation of each question's answer, made from the question alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from probewidgets.core.ports import Helper, RunPython
from probewidgets.core.records import Unreadable
from probewidgets.methods.probes import prompts, rejections
from probewidgets.methods.probes.lookups import LookUp, Passage, consult
from probewidgets.methods.probes.programs import computes, output_of, unfenced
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

    def __str__(self) -> str:
        outcome = self.rejected.capitalize() if self.rejected else f"Answer: {self.answer}"
        return f"{outcome}. {self.evidence}"


@dataclass(frozen=True)
class Deriver:
    """Lets the helper plan, and carries out each plan with the tool that it chose."""

    helper: Helper
    run: RunPython
    look_ups: Sequence[LookUp]

    def __call__(self, questions: Sequence[str], turn: int) -> dict[str, Derivation]:
        """A derivation for each question. Those of different turns share no reply."""
        asks = [prompts.plan(question, self.look_ups, turn) for question in questions]
        tools = {tool.name.casefold(): tool for tool in self.look_ups}
        done: dict[str, Derivation] = {}
        programs: dict[str, str] = {}
        sources: dict[str, list[Passage]] = {}
        for question, plan in zip(
            questions, self.helper.ask(asks, prompts.Plan, sample=turn), strict=True
        ):
            if isinstance(plan, Unreadable):
                done[question] = _failed(rejections.UNREADABLE, plan.reason)
            elif (name := plan.tool.strip().casefold()) == "python":
                programs[question] = plan.input
            elif name in tools:
                passages, error = consult(tools[name], plan.input or question)
                if passages:
                    sources[question] = passages
                else:
                    done[question] = _failed(rejections.NO_SOURCE, error or f"{name}: {plan.input}")
            elif name == "reasoning" and plan.input.strip():
                done[question] = _found(question, plan.answer, f"By reasoning: {plan.input}")
            elif name == "none":
                done[question] = _failed(rejections.UNCHECKABLE, plan.input)
            else:
                done[question] = _failed(
                    rejections.UNREADABLE, f"No usable plan for {plan.tool!r}."
                )
        return done | self._compute(programs, turn) | self._read(sources, turn)

    def _compute(self, programs: dict[str, str], turn: int) -> dict[str, Derivation]:
        done: dict[str, Derivation] = {}
        for repairs in range(MAX_REPAIRS + 1):
            problems = {}
            for question, code in programs.items():
                done[question], problem = self._execute(question, unfenced(code))
                if problem:
                    problems[question] = prompts.repair(question, code, problem, repairs + 1)
            if not problems or repairs == MAX_REPAIRS:
                break
            replies = self.helper.ask(list(problems.values()), prompts.Repair, sample=turn)
            programs = {
                question: reply.code
                for question, reply in zip(problems, replies, strict=True)
                # The same program would only fail again, perhaps after using up its time.
                if not isinstance(reply, Unreadable) and reply.code != programs[question]
            }
        return done

    def _execute(self, question: str, code: str) -> tuple[Derivation, str | None]:
        """What a program derives, and the problem to mend if it has one."""
        execution = self.run(code)
        output = output_of(execution)
        if execution.error or not output:
            reason, problem = rejections.BROKEN_CODE, execution.error or "It printed nothing."
        elif not computes(code, output, question, self.run):
            reason, problem = (
                rejections.STATED_ANSWER,
                "Its output does not depend on the question's values.",
            )
        else:
            return _found(
                question, _without_float_noise(output), f"By Python:\n{code.strip()}"
            ), None
        return _failed(reason, f"{problem}\n{code.strip()}"), problem

    def _read(self, sources: dict[str, list[Passage]], turn: int) -> dict[str, Derivation]:
        asks = [prompts.read(question, passages) for question, passages in sources.items()]
        readings = self.helper.ask(asks, prompts.Reading, sample=turn) if asks else []
        return {
            question: _grounded(question, reading, passages)
            for (question, passages), reading in zip(sources.items(), readings, strict=True)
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
