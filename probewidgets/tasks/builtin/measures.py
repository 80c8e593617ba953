"""Units, times and dates."""

from datetime import date, timedelta
from random import Random

from probewidgets.tasks.builtin.material import SEEDS, Posed, number
from probewidgets.tasks.family import task

_UNITS = {
    "metric": (
        ("kilometres", "metres", 1000),
        ("metres", "centimetres", 100),
        ("kilograms", "grams", 1000),
        ("litres", "millilitres", 1000),
        ("centimetres", "millimetres", 10),
    ),
    "time": (("hours", "minutes", 60), ("days", "hours", 24), ("weeks", "days", 7)),
    "imperial": (("feet", "inches", 12), ("yards", "feet", 3), ("miles", "feet", 5280)),
    "area and volume": (
        ("square metres", "square centimetres", 10_000),
        ("square feet", "square inches", 144),
        ("cubic feet", "cubic inches", 1728),
    ),
}
# strftime would follow the machine's locale.
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    "January February March April May June July August September October November December"
).split()


@task(kind=tuple(_UNITS), to=("smaller unit", "larger unit"), digits=(1, 2, 3, 9), seed=SEEDS)
def unit_conversion(kind: str, to: str, digits: int, seed: int) -> Posed:
    """Converting between units of measure."""
    rng = Random(seed)
    source, target, factor = rng.choice(_UNITS[kind])
    given = number(rng, digits)
    answer = given * factor
    if to == "larger unit":
        source, target, given, answer = target, source, answer, given
    return [
        f"How many {target} are there in {given} {source}?",
        f"Convert {given} {source} to {target}.",
        f"Express {given} {source} in {target}.",
    ], answer


@task(hours_crossed=(0, 1, 2, 5, 11), minute_step=(15, 5, 1), seed=SEEDS)
def elapsed_minutes(hours_crossed: int, minute_step: int, seed: int) -> Posed:
    """Finding the minutes between two times of day."""
    rng = Random(seed)
    hour = rng.randrange(6, 24 - hours_crossed)
    first, last = rng.sample(range(0, 60, minute_step), 2)
    times = sorted([60 * hour + first, 60 * (hour + hours_crossed) + last])
    start, end = (f"{time // 60:02}:{time % 60:02}" for time in times)
    return [
        f"How many minutes are there from {start} to {end} on the same day?",
        f"A train leaves at {start} and arrives at {end} that day. How many minutes is the trip?",
        f"A meeting runs from {start} until {end} on one day. How long is it in minutes?",
    ], times[1] - times[0]


@task(digits=(1, 2, 3, 12), direction=("after", "before"), seed=SEEDS)
def weekday(digits: int, direction: str, seed: int) -> Posed:
    """Counting days of the week forward and back."""
    rng = Random(seed)
    start, days = rng.randrange(7), number(rng, digits)
    today, ahead = _DAYS[start], direction == "after"
    when = f"will it be in {days} days" if ahead else f"was it {days} days ago"
    return [
        f"Which day of the week comes {days} days {direction} a {today}? Answer with the day only.",
        f"Today is {today}. What day of the week {when}? Give only the day.",
        f"Name the day of the week that is {days} days {direction} a {today}, and nothing else.",
    ], _DAYS[(start + (days if ahead else -days)) % 7]


@task(months_crossed=(0, 1, 2, 12, 2000), seed=SEEDS)
def days_between(months_crossed: int, seed: int) -> Posed:
    """Counting the days between two dates."""
    rng = Random(seed)
    month = rng.randrange(1990 * 12, 2030 * 12)
    first, last = sorted(
        date(index // 12, index % 12 + 1, 1) + timedelta(day)
        for index, day in zip(
            (month, month + months_crossed), rng.sample(range(28), 2), strict=True
        )
    )
    start, end = (f"{_MONTHS[day.month - 1]} {day.day}, {day.year}" for day in (first, last))
    return [
        f"How many days after {start} is {end}?",
        f"Today is {start}. In how many days will it be {end}?",
        f"How many days pass from noon on {start} to noon on {end}?",
    ], (last - first).days
