"""How a wrong number relates to the reference, to the question and to the working."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations, zip_longest

from probewidgets.core.parsing.amounts import Amount, as_amount
from probewidgets.core.parsing.numerals import figures_in
from probewidgets.methods.attribution.rules.arithmetic import Step
from probewidgets.methods.attribution.rules.symptoms import Span, Symptom, quoted, relation, written

LEAVES_OUT = "Leaves out a number that the question gives"

_VERBS = {"+": "Adds", "-": "Subtracts", "*": "Multiplies", "/": "Divides", "^": "Takes powers"}
_LARGEST = 10**120
"""Keeps any ratio of two answers within the range of a float."""
_CONVERSIONS = (7, 12, 24, 60)
_RESULTS = {"+": "sum", "-": "difference", "×": "product", "÷": "quotient"}
MAX_BARE_ANSWER = 300
"""Characters. A longer response is taken to hold working as well as an answer."""


def as_numbers(answer: str, right: str) -> tuple[Fraction, Fraction] | None:
    """The two values, if both texts are amounts and their units do not differ."""
    ours, theirs = _amount(answer), _amount(right)
    if not ours or not theirs or (ours.unit and theirs.unit and ours.unit != theirs.unit):
        return None
    parts = (*ours.value.as_integer_ratio(), *theirs.value.as_integer_ratio())
    return (ours.value, theirs.value) if max(map(abs, parts)) < _LARGEST else None


def _amount(text: str) -> Amount | None:
    """A few words may follow the number, as in "18 dollars a day"."""
    text = " ".join(text[:200].strip("$").split())
    return as_amount(text) or as_amount(re.sub(r"(?<=\d)(?: [a-zA-Z]{1,12}){1,4}\.?$", "", text))


def false_steps(response: str, steps: Sequence[Step]) -> Iterator[Symptom]:
    """The first calculation that is false."""
    for step in steps:
        if not step.holds:
            claim = quoted(response[slice(*step.span)], 90)
            feedback = f"The step {claim} is false: it comes to {written(step.value)}."
            if step.rewrites:
                sides = f"{written(step.value)} and {written(step.stated)}"
                feedback = f"The step {claim} is false: its two sides come to {sides}."
                finer = "Changes the value of an expression while rewriting it"
            elif len(step.operands) > 2:
                finer = "Miscalculates expressions of three or more terms"
            else:
                finer = f"{_VERBS[min(step.operations)]} two numbers wrongly"
            yield Symptom("Makes a false calculation", feedback, "Process Error", step.span, finer)
            return


def relations(
    question: str, response: str, steps: Sequence[Step], answer: Fraction, right: Fraction
) -> list[Symptom]:
    """All that relates a wrong number to the right one, the most telling first."""
    exact = list(exact_relations(answer, right))
    # After long working, an answer that equals a number of the question is most likely chance.
    is_bare_answer = len(steps) < 2 and len(response) < MAX_BARE_ANSWER
    return [
        *exact,
        *from_working(question, response, steps, answer, right),
        *(from_question(question, answer, right) if is_bare_answer else ()),
        *(() if exact else loose_relations(question, answer, right)),
    ]


def exact_relations(answer: Fraction, right: Fraction) -> Iterator[Symptom]:
    """Relations that chance seldom produces."""
    if not answer or not right:
        return
    feedback = _versus(answer, right)
    if answer == -right:
        yield relation("Gets the sign wrong", feedback)
    power = math.log10(abs(answer / right))
    if round(power) and abs(answer / right) == Fraction(10) ** round(power):
        finer = f"Answers {10 ** abs(round(power)):,} times too {'much' if power > 0 else 'little'}"
        yield relation("Is out by a power of ten", feedback, finer=finer)
    if right == round(right) != answer and abs(answer - right) < 1 and abs(right) > 1:
        yield Symptom("Gives a fraction close to the reference, which is a whole number", feedback)
    elif right != round(right) and answer in (round(right, places) for places in range(4)):
        yield Symptom("Rounds an answer that should be exact", feedback)
    if abs(right) != 1 and answer * right == 1:
        yield relation("Answers one over the right value", feedback)


def from_working(
    question: str, response: str, steps: Sequence[Step], answer: Fraction, right: Fraction
) -> Iterator[Symptom]:
    """What sound calculations show about a wrong result."""
    if not steps or not all(step.holds for step in steps):
        return
    given = figures_in(question)
    reached = next((step for step in steps if step.stated == right), None)
    if reached and reached is steps[-1]:
        feedback = f"Its working ends at {written(right)}, but it answers {written(answer)}."
        name = "Works out the right answer, then states another"
        yield Symptom(name, feedback, "Result Error", reached.span)
    elif reached and right not in given:
        feedback = f"It reaches {written(right)}, the reference, and goes on to {written(answer)}."
        yield relation("Reaches the right answer, then keeps going", feedback, span=reached.span)
    if steps[-1].stated != answer:
        return  # The working goes on where it cannot be checked.
    used = {operand for step in steps for operand in step.operands}
    spare = [step.stated for step in steps[:-1] if step.stated not in used]
    for number in [*spare, *(number for number in given if number not in used)]:
        if number > 1 and abs(right) > 9 and (missing := _one_operation(answer, number, right)):
            feedback = f"One more step, {missing}, would give the reference."
            yield relation(
                "Ends one operation away from the reference", feedback, span=steps[-1].span
            )
            break
    if unused := unused_numbers(question, response):
        yield Symptom(LEAVES_OUT, f"It never uses the {written(unused[0])} in the question.")


def unused_numbers(question: str, response: str) -> list[Fraction]:
    """The question's numbers above 1 that the response never mentions."""
    mentioned = set(figures_in(response))
    # 20% may be used as 0.2, 0.8, 1.2 or 80%.
    mentioned |= {v for n in mentioned for v in (100 * n, abs(100 - 100 * n), abs(100 - n))}
    return [number for number in figures_in(question) if number > 1 and number not in mentioned]


def from_question(question: str, answer: Fraction, right: Fraction) -> Iterator[Symptom]:
    """Answers that are a number of the question, or the wrong operation on two of them."""
    given = figures_in(question)
    feedback = _versus(answer, right)
    if answer in given and right in given:
        size = "larger" if answer > right else "smaller"
        finer = f"Picks a {size} number from the question than the right one"
        if len(given) > 2 and answer in (max(given), min(given)):
            extreme = "largest" if answer > right else "smallest"
            yield Symptom(
                f"Picks the {extreme} number given, which is not the one asked for", feedback
            )
        yield Symptom("Picks the wrong one of the numbers given", feedback, finer=finer)
    elif answer in given and (answer > 9 or len(given) <= 2):
        yield Symptom("Answers with a number copied from the question", feedback)
    elif len(given) > 2 and answer == sum(given):
        yield Symptom("Answers with the sum of all the numbers in the question", feedback)
    elif len(given) <= 3 and abs(answer) > 9:
        for one, other in permutations(given, 2):
            if operation := _one_operation(one, other, answer):
                left, sign, second = operation.split()
                name = f"Answers with the {_RESULTS[sign]} of two numbers in the question"
                if _one_operation(one, other, right) == f"{second} {sign} {left}":
                    name = f"Answers with the {_RESULTS[sign]} taken the wrong way round"
                yield Symptom(name, f"It answers {operation}, not {written(right)}.")
                return


def loose_relations(question: str, answer: Fraction, right: Fraction) -> Iterator[Symptom]:
    """Relations of size and digits, which are telling only when many failures share them."""
    feedback = _versus(answer, right)
    if abs(right) > 99 and answer == round(answer) and right == round(right):
        if _drops_carry(figures_in(question), answer, right):
            yield relation("Drops a carry", feedback)
        yield from _digit_relations(written(answer), written(right), feedback)
    if abs(answer - right) == 1:
        finer = f"Answers one too {'many' if answer > right else 'few'}"
        yield relation("Is off by one", feedback, finer=finer)
    ratio = answer / right if right else Fraction(0)
    if ratio in (2, Fraction(1, 2)):
        finer = f"Answers {'double' if ratio > 1 else 'half'} the right value"
        yield relation("Is out by a factor of two", feedback, finer=finer)
    for factor in _CONVERSIONS:
        if ratio and (ratio == factor or ratio * factor == 1):
            name = "Is out by a factor of 7, 12, 24 or 60"
            yield relation(name, feedback, finer=f"Is out by a factor of {factor}")
    if not answer:
        yield Symptom("Answers zero", feedback)
    elif ratio < 0:
        ours, theirs = ("negative", "positive") if answer < 0 else ("positive", "negative")
        yield Symptom(f"Gives a {ours} number where the answer is {theirs}", feedback, vague=True)


def wrong_number(
    answer: Fraction, right: Fraction, steps: Sequence[Step], span: Span | None
) -> Symptom:
    """The least that can be said of a wrong number."""
    ratio = float(abs(answer / right)) if right else math.inf
    side = "high" if answer > right else "low"
    if abs(ratio - 1) < 0.1:
        size = "within 10% of the right one"
    else:
        size = f"too {side}" if 1 / 3 < ratio < 3 else f"far too {side}"
    if steps and all(step.holds for step in steps):
        name = "Gives a wrong number, with no false calculation found"
        feedback = f"Each calculation that can be checked holds. {_versus(answer, right)}"
        return Symptom(
            name,
            feedback,
            "Result Error",
            span,
            f"Gives a number {size}, with no false calculation found",
            True,
        )
    finer = f"Gives a number {size}"
    return Symptom("Gives a wrong number", _versus(answer, right), None, span, finer, True)


def _versus(answer: Fraction, right: Fraction) -> str:
    return f"It answers {written(answer)}, and the reference is {written(right)}."


def _one_operation(one: Fraction, other: Fraction, target: Fraction) -> str | None:
    results = [(one, "+", other, one + other), (one, "-", other, one - other)]
    results += [(other, "-", one, other - one), (one, "×", other, one * other)]
    results += [(a, "÷", b, a / b) for a, b in ((one, other), (other, one)) if b]
    for left, sign, right, value in results:
        if value == target:
            return f"{written(left)} {sign} {written(right)}"
    return None


def _drops_carry(given: Sequence[Fraction], answer: Fraction, right: Fraction) -> bool:
    """Whether the answer is the sum of the question's two numbers, less some of its carries."""
    if len(given) != 2 or sum(given) != right or answer >= right or any(n % 1 for n in given):
        return False
    carries, carry = set(), 0
    columns = zip_longest(*(reversed(written(number)) for number in given), fillvalue="0")
    for place, (one, other) in enumerate(columns, 1):
        carry = (int(one) + int(other) + carry) // 10
        if carry:
            carries.add(place)
    lost = written(right - answer)[::-1]
    return all(
        digit == "0" or (digit == "1" and place in carries) for place, digit in enumerate(lost)
    )


def _digit_relations(answer: str, right: str, feedback: str) -> Iterator[Symptom]:
    if len(answer) == len(right):
        wrong = [place for place, (a, b) in enumerate(zip(answer, right, strict=True)) if a != b]
        if Counter(answer) == Counter(right):
            yield relation("Has the right digits in the wrong order", feedback)
        elif len(right) > 3 and wrong[0] > 0 and wrong[-1] < len(right) - 1 and right[-1] != "0":
            yield relation("Gets the first and last digits right, and the middle wrong", feedback)
        elif len(right) > 3 and wrong[0] > 1:
            yield relation("Gets the leading digits right, and the last ones wrong", feedback)
    elif len(answer) < len(right) and len(answer) > 3 and answer[:2] == right[:2]:
        yield relation("Starts with the right digits, but gives too few", feedback)
    elif abs(len(answer) - len(right)) == 1 and not right.endswith("00"):
        short, long = sorted((answer, right), key=len)
        if len(short) > 2 and any(long[:at] + long[at + 1 :] == short for at in range(len(long))):
            yield relation(f"{'Drops' if short == answer else 'Inserts'} a digit", feedback)
