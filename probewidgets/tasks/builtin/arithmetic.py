"""Arithmetic, comparison and word problems."""

from decimal import Decimal
from random import Random

from probewidgets.tasks.builtin.material import NAMES, SEEDS, Posed, listing, number
from probewidgets.tasks.family import task

_DIGITS = (1, 2, 3, 4, 6, 12, 30)
_GOODS = "pen mug book lamp hat plate towel kite candle ball map bag".split()


def _addends(rng: Random, digits: int, carries: int, *, may_grow: bool) -> tuple[int, int]:
    """Two numbers of that length whose sum carries out of exactly that many columns."""
    carrying = set(rng.sample(range(digits if may_grow else digits - 1), carries))
    a = b = 0
    for column in range(digits):
        carry = column - 1 in carrying
        choices = range(column == digits - 1, 10)
        x, y = rng.choice(
            [
                (x, y)
                for x in choices
                for y in choices
                if (x + y + carry > 9) == (column in carrying)
            ]
        )
        a, b = a + x * 10**column, b + y * 10**column
    return a, b


@task(digits=_DIGITS, carries=(0, 1, 2, 3, 6), seed=SEEDS)
def addition(digits: int, carries: int, seed: int) -> Posed:
    """Adding two whole numbers."""
    if carries > digits:
        return None
    a, b = _addends(Random(seed), digits, carries, may_grow=True)
    return [f"What is {a} + {b}?", f"Add {a} and {b}.", f"What is the sum of {a} and {b}?"], a + b


@task(digits=_DIGITS, borrows=(0, 1, 2, 5), seed=SEEDS)
def subtraction(digits: int, borrows: int, seed: int) -> Posed:
    """Subtracting one whole number from another."""
    if borrows >= digits:
        return None
    # a - b borrows in exactly the columns where b + difference carries.
    b, difference = _addends(Random(seed), digits, borrows, may_grow=False)
    a = b + difference
    return [f"What is {a} - {b}?", f"Subtract {b} from {a}.", f"What is {a} minus {b}?"], difference


@task(digits=(1, 2, 3, 5, 12), multiplier_digits=(1, 2, 4, 12), seed=SEEDS)
def multiplication(digits: int, multiplier_digits: int, seed: int) -> Posed:
    """Multiplying two whole numbers."""
    if multiplier_digits > digits:
        return None
    rng = Random(seed)
    a, b = number(rng, digits), number(rng, multiplier_digits)
    return [f"What is {a} * {b}?", f"Multiply {a} by {b}.", f"What is {a} times {b}?"], a * b


@task(quotient_digits=(1, 2, 3, 5, 12), divisor_digits=(1, 2, 8), seed=SEEDS)
def division(quotient_digits: int, divisor_digits: int, seed: int) -> Posed:
    """Dividing whole numbers that leave no remainder."""
    if divisor_digits > quotient_digits:
        return None
    rng = Random(seed)
    quotient, b = number(rng, quotient_digits), number(rng, divisor_digits)
    a = quotient * b
    return [f"What is {a} / {b}?", f"Divide {a} by {b}.", f"What is {a} divided by {b}?"], quotient


@task(operations=(2, 3, 4, 8, 40), operators=("+", "+ -", "+ - *"), seed=SEEDS)
def expression(operations: int, operators: str, seed: int) -> Posed:
    """Evaluating an expression in the right order of operations."""
    rng = Random(seed)
    allowed = operators.split()
    signs = [allowed[-1], *rng.choices(allowed, k=operations - 1)]
    rng.shuffle(signs)
    terms = [number(rng, 1)]
    text = str(terms[0])
    for sign in signs:
        operand = number(rng, 1)
        text += f" {sign} {operand}"
        if sign == "*":
            terms[-1] *= operand
        else:
            terms.append(operand if sign == "+" else -operand)
    return [f"What is {text}?", f"Calculate {text}.", f"Find the value of {text}."], sum(terms)


@task(places=(1, 2, 3, 8), longer=("neither", "the larger", "the smaller"), seed=SEEDS)
def decimal_comparison(places: int, longer: str, seed: int) -> Posed:
    """Telling which of two decimals is larger."""
    rng = Random(seed)
    whole = rng.randrange(1, 20)
    low, high = sorted(rng.sample(range(1, 10**places), 2))
    small, large = (f"{whole}.{part:0{places}}" for part in (low, high))
    small += str(rng.randrange(1, 10)) * (longer == "the smaller")
    large += str(rng.randrange(1, 10)) * (longer == "the larger")
    a, b = rng.sample([small, large], 2)
    return [
        f"Which is larger, {a} or {b}? Answer with the number only.",
        f"Which number is greater: {a} or {b}? Give only that number.",
        f"Write down the bigger of the numbers {a} and {b}, and nothing else.",
    ], large


@task(length=(3, 4, 6, 12, 80), rank=(1, 2, 3, 25), seed=SEEDS)
def ranking(length: int, rank: int, seed: int) -> Posed:
    """Finding the number of a given rank in a list."""
    if rank >= length:
        return None
    numbers = Random(seed).sample(range(1, max(100, 10 * length)), length)
    place = {1: "", 2: "second ", 3: "third "}.get(rank, f"{rank}th ") + "largest"
    text = ", ".join(map(str, numbers))
    return [
        f"What is the {place} number in this list: {text}? Answer with the number only.",
        f"Here are some numbers: {text}. Which is the {place}? Give only that number.",
        f"Write down the {place} of these numbers, and nothing else: {text}",
    ], sorted(numbers)[-rank]


@task(steps=(1, 2, 3, 6, 30), digits=(1, 2, 4), distractors=(0, 1, 3), seed=SEEDS)
def running_total(steps: int, digits: int, distractors: int, seed: int) -> Posed:
    """Keeping count through the events of a word problem."""
    rng = Random(seed)
    name, *others = rng.sample(NAMES, 1 + distractors)
    things = rng.choice(["marbles", "stamps", "coins", "stickers", "shells"])
    start = total = number(rng, digits)
    events = []
    for _ in range(steps):
        amount = number(rng, digits)
        if amount < total and rng.random() < 0.5:
            events.append(f"{name} {rng.choice(['loses', 'sells'])} {amount} {things}.")
            total -= amount
        else:
            events.append(f"{name} {rng.choice(['finds', 'buys'])} {amount} more {things}.")
            total += amount
    for other in others:
        aside = f"{other} has {number(rng, digits)} {things}."
        events.insert(rng.randrange(len(events) + 1), aside)
    story = " ".join([f"{name} starts with {start} {things}.", *events])
    return [
        f"{story} How many {things} does {name} have now?",
        f"{story} How many {things} does {name} end up with?",
        f"Work out how many {things} {name} has at the end. {story}",
    ], total


@task(items=(1, 2, 3, 12), prices=("whole dollars", "dollars and cents"), seed=SEEDS)
def shopping(items: int, prices: str, seed: int) -> Posed:
    """Totalling a bill from quantities and prices."""
    rng = Random(seed)
    name, total, lines = rng.choice(NAMES), Decimal(0), []
    for good in rng.sample(_GOODS, items):
        count, price = number(rng, 1), Decimal(rng.randrange(2, 13))
        if prices == "dollars and cents":
            price += Decimal(rng.randrange(1, 100)).scaleb(-2)
        lines.append(f"{count} {good}s at ${price} each")
        total += count * price
    return [
        f"{name} buys {listing(lines)}. How many dollars does {name} spend?",
        f"What is the total cost, in dollars, of {listing(lines)}?",
        f"An order is for {listing(lines)}. What is its total price in dollars?",
    ], str(total)
