"""Each built-in reference is checked by a second solver that reads only the question."""

import calendar
import re
from datetime import datetime
from decimal import Decimal
from graphlib import TopologicalSorter
from itertools import product

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.tasks import builtin_tasks, draw

TASKS = {task.name: task for task in builtin_tasks()}
SIZES = {  # In the smallest unit of their kind.
    "millimetres": 1, "centimetres": 10, "metres": 10**3, "kilometres": 10**6,
    "grams": 1, "kilograms": 1000, "millilitres": 1, "litres": 1000,
    "minutes": 1, "hours": 60, "days": 1440, "weeks": 10080,
    "inches": 1, "feet": 12, "yards": 36, "miles": 63360,
}  # fmt: skip


def integers(question):
    return [int(number) for number in re.findall(r"\d+", question)]


def subtraction(question):
    a, b = integers(question)
    return b - a if question.startswith("Subtract") else a - b


def division(question):
    quotient, remainder = divmod(*integers(question))
    assert remainder == 0
    return quotient


def ranking(question):
    numbers = integers(re.search(r"\d+(, \d+)+", question)[0])
    place = re.search(r"the (\w*) ?largest", question)[1]
    for _ in range({"": 0, "second": 1, "third": 2, "25th": 24}[place]):
        numbers.remove(max(numbers))
    return max(numbers)


def running_total(question):
    name, total = re.search(r"(\w+) starts with (\d+)", question).groups()
    total = int(total)
    for verb, amount in re.findall(rf"{name} (loses|sells|finds|buys) (\d+)", question):
        total += int(amount) * (1 if verb in ("finds", "buys") else -1)
        assert total > 0
    return total


def unit_conversion(question):
    unit = rf"\b(square |cubic )?({'|'.join(SIZES)})\b"
    amount, power, source = re.search(rf"(\d+) {unit}", question).groups()
    (target,) = {name for _, name in re.findall(unit, question)} - {source}
    exponent = {None: 1, "square ": 2, "cubic ": 3}[power]
    answer, rest = divmod(int(amount) * SIZES[source] ** exponent, SIZES[target] ** exponent)
    assert rest == 0
    return answer


def elapsed_minutes(question):
    start, end = (datetime.strptime(time, "%H:%M") for time in re.findall(r"\d+:\d+", question))
    return (end - start).seconds // 60


def weekday(question):
    days = list(calendar.day_name)
    if "before" in question or "ago" in question:
        days.reverse()
    (start,) = (day for day in days if day in question)
    return (days * 2)[days.index(start) + integers(question)[0] % 7]


def days_between(question):
    dates = re.findall(r"[A-Z]\w+ \d+, \d+", question)
    start, end = (datetime.strptime(date, "%B %d, %Y") for date in dates)
    return (end - start).days


def letter_count(question):
    letter, text = sorted(re.findall(r'"(.*?)"', question), key=len)
    return len(re.findall(letter, text))


def word_position(question):
    words = re.search(r"\w+(, \w+){2,}", question)[0].split(", ")
    if named := re.search(r"the (first|second|last) word", question):
        return words[{"first": 0, "second": 1, "last": -1}[named[1]]]
    return words[integers(question)[0] - 1]


def letter_case(question):
    text = question.rpartition(": ")[2]
    answer = text.upper() if "upper" in question else text.lower()
    assert answer != text
    return answer


def repetition(question):
    separator = "-" if "hyphens" in question else "/" if "slashes" in question else " "
    return ((re.search(r"word (\w+)", question)[1] + separator) * integers(question)[0])[:-1]


def ordering(question):
    graph = TopologicalSorter()
    for a, relation, b in re.findall(r"(\w+) is (\w+) than (\w+)", question):
        graph.add(*((a, b) if relation in ("taller", "older") else (b, a)))
    return list(graph.static_order())[-1 if re.search("tallest|oldest", question) else 0]


def liars(question):
    claims = re.findall(r"says that \w+ (lies|tells)", question)
    first = re.search(r"truth\. \w+ (lies|tells)", question)[1]
    return "no" if [first, *claims].count("lies") % 2 else "yes"


def swapping(question):
    story, _, ask = re.split(r"(?<=[s\"]\.) (?=(Which|Give|What))", question)
    (person,) = (name for name in re.findall(r"(\w+) has", story) if re.search(rf"{name}\b", ask))
    for a, b in reversed(re.findall(r"Then (\w+) and (\w+)", story)):
        person = {a: b, b: a}.get(person, person)
    return re.search(rf'{person} has "(\w+)"', story)[1]


def passage(question):
    person, hops = re.search(r"(?:does|where) (\w+)((?:'s manager)*) live", question).groups()
    for _ in range(hops.count("manager")):
        person = re.search(rf"{person}'s manager is (\w+)", question)[1]
    return re.search(rf"{person} lives in (\w+)", question)[1]


SOLVERS = {
    "addition": lambda q: sum(integers(q)),
    "multiplication": lambda q: integers(q)[0] * integers(q)[1],
    "expression": lambda q: eval(re.search(r"\d[-+*\d ]+", q)[0]),
    "decimal_comparison": lambda q: max(re.findall(r"\d+\.\d+", q), key=Decimal),
    "shopping": lambda q: sum(
        int(count) * Decimal(price) for count, price in re.findall(r"(\d+) \w+ at \$([\d.]+)", q)
    ),
    "reversal": lambda q: "".join(reversed(q.split('"')[1])),
}


@pytest.mark.parametrize("name", TASKS)
def test_every_wording_at_every_difficulty_has_the_right_answer(name):
    task, solve = TASKS[name], SOLVERS.get(name) or globals()[name]
    space = {**task.space, "seed": range(6)}
    checked = 0
    for values in product(*space.values()):
        point = dict(zip(space, values, strict=True))
        cases = [task.case(point, wording=wording) for wording in range(task.wordings)]
        if cases[0] is not None:
            assert len({case.question for case in cases}) == 3
            for case in cases:
                assert case.reference == (str(solve(case.question)),), case.question
                checked += 1
    assert checked >= 60


def digit_sum(number):
    return sum(map(int, str(number)))


def test_carries_and_borrows_are_as_many_as_the_parameter_says():
    for case in draw([TASKS["addition"], TASKS["subtraction"]], 300, seed=0):
        numbers, answer = sorted(integers(case.question)), int(case.reference[0])
        assert {len(str(number)) for number in numbers} == {case.parameters["digits"]}
        a, b = numbers if case.task == "addition" else (numbers[0], answer)
        # Each carry lowers the sum of the digits by nine.
        carries = (digit_sum(a) + digit_sum(b) - digit_sum(a + b)) // 9
        assert carries == case.parameters.get("carries", case.parameters.get("borrows"))


def test_tasks_describe_themselves():
    cases = draw(builtin_tasks(), 1, seed=0)
    assert len({case.capability for case in cases}) == len(TASKS) >= 15
    assert {case.task for case in cases if case.extra} == {"letter_case", "repetition"}


def test_the_rule_grader_tells_right_from_nearly_right_in_every_task():
    rows = []
    for case in draw(builtin_tasks(), 8, seed=1):
        answer = case.reference[0]
        near = {"yes": "no", "no": "yes"}.get(answer, answer[:-1] + "78"[answer[-1] == "7"])
        form = "{}" if case.extra else "The answer is {}."
        row = {"question": case.question, "reference": answer, **case.extra}
        rows += [row | {"response": form.format(reply)} for reply in (answer, near)]
    scores = pw.grade(pd.DataFrame(rows)).score
    assert (scores[::2] == 1).all() and not (scores[1::2] == 1).any()
