"""What can be worked out from a task's numbers: digits, remainders, sums, ratios and carries."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations

import numpy as np

MAX_PARAMETERS = 12
"""Terms are made of this many of a task's parameters, the first by name."""
MAX_DIVISOR = 100
MAX_DIVISOR_OF_PAIR = 40
_PLACES = ("ones", "tens", "hundreds", "thousands")


@dataclass(frozen=True)
class Term:
    """A quantity such as `a + b`. Stored conditions have its name as their column, so it stays."""

    name: str
    parameters: tuple[str, ...]
    compute: Callable[..., np.ndarray]
    cost: float
    """How far-fetched it is as a cause, as minus the log of a prior probability."""
    needs_integers: bool = True
    divisor: int = 0
    """Set for a remainder, whose values have no order worth trying."""


@lru_cache(maxsize=64)
def terms_of(parameters: frozenset[str]) -> dict[str, Term]:
    """Every term of these parameters, by name."""
    names = sorted(parameters)[:MAX_PARAMETERS]
    terms = [term for name in names for term in _of_one(name)]
    terms += [term for pair in combinations(names, 2) for term in _of_two(*pair)]
    return {term.name: term for term in terms}


def _of_one(a: str) -> Iterator[Term]:
    term = partial(Term, parameters=(a,))
    for place, word in enumerate(_PLACES):
        cost = 4.0 if place else 3.0
        yield term(f"the {word} digit of {a}", compute=partial(_digit, place=place), cost=cost)
    yield term(f"the first digit of {a}", compute=_first_digit, cost=4.5)
    yield term(f"the last two digits of {a}", compute=lambda x: abs(x) % 100, cost=4.5)
    yield term(f"the digit sum of {a}", compute=lambda x: _digits(x).clip(0).sum(0), cost=4.5)
    yield term(f"repeated digits in {a}", compute=_repeats, cost=4.5)
    yield term(f"digits changed by reversing {a}", compute=_asymmetry, cost=5.5)
    for digit in range(10):
        cost = 5.5 if digit else 4.5
        yield term(f"the count of {digit}s in {a}", compute=partial(_count, digit=digit), cost=cost)
    for m in range(2, MAX_DIVISOR + 1):
        remainder = partial(_remainder, m=m)
        yield term(f"{a} mod {m}", compute=remainder, cost=3 + math.log(m), divisor=m)


def _of_two(a: str, b: str) -> Iterator[Term]:
    term = partial(Term, parameters=(a, b))
    real = partial(term, needs_integers=False)
    yield real(f"{a} + {b}", compute=np.add, cost=2.5)
    yield real(f"{a} − {b}", compute=np.subtract, cost=2.5)
    yield real(f"|{a} − {b}|", compute=lambda x, y: abs(x - y), cost=3)
    yield real(f"{a} × {b}", compute=lambda x, y: x * y.astype(float), cost=3.5)
    yield real(f"{a} / {b}", compute=_ratio, cost=3.5)
    yield term(f"{a} mod {b}", compute=lambda x, y: x % np.where(y, y, 1), cost=4)
    yield term(f"{b} mod {a}", compute=lambda x, y: y % np.where(x, x, 1), cost=4)
    yield term(f"the greatest common divisor of {a} and {b}", compute=np.gcd, cost=4.5)
    yield term(f"carries in {a} + {b}", compute=_carries, cost=3)
    yield term(f"borrows in {a} − {b}", compute=_borrows, cost=3.5)
    for place, word in enumerate(_PLACES[:3]):
        cost, column = 4 if place else 3, partial(_in_column, place=place)
        name = f"the sum of the {word} digits of {a} and {b}"
        yield term(name, compute=partial(column, combine=np.add), cost=cost)
        name = f"the {word} digit of {a} minus that of {b}"
        yield term(name, compute=partial(column, combine=np.subtract), cost=cost + 0.5)
    for sign, combine in (("+", np.add), ("−", np.subtract), ("×", np.multiply)):
        for m in (*range(2, MAX_DIVISOR_OF_PAIR + 1), 50, 60, 100):
            compute = partial(_remainder_of_pair, combine=combine, m=m)
            yield term(
                f"({a} {sign} {b}) mod {m}", compute=compute, cost=4 + math.log(m), divisor=m
            )


def _remainder(x: np.ndarray, m: int) -> np.ndarray:
    return np.asarray(x % m)


def _remainder_of_pair(x: np.ndarray, y: np.ndarray, combine: np.ufunc, m: int) -> np.ndarray:
    return np.asarray(combine(x % m, y % m) % m)


def _ratio(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.round(x / np.where(y, y, np.nan), 3))


def _digit(x: np.ndarray, place: int) -> np.ndarray:
    return np.asarray(abs(x) // 10**place % 10)


def _in_column(x: np.ndarray, y: np.ndarray, combine: np.ufunc, place: int) -> np.ndarray:
    return np.asarray(combine(_digit(x, place), _digit(y, place)))


def _digits(x: np.ndarray) -> np.ndarray:
    """A row for each place, from the ones up, with -1 beyond a number's first digit."""
    powers = 10 ** np.arange(len(str(abs(x).max(initial=0))), dtype=np.int64)[:, None]
    return np.where((abs(x) >= powers) | (powers == 1), abs(x) // powers % 10, -1)


def _count(x: np.ndarray, digit: int) -> np.ndarray:
    return np.asarray((_digits(x) == digit).sum(0))


def _reversed_digits(x: np.ndarray) -> np.ndarray:
    digits = _digits(x)
    places = (digits >= 0).sum(0) - 1 - np.arange(len(digits))[:, None]
    return np.where(places >= 0, np.take_along_axis(digits, places.clip(0), 0), -1)


def _first_digit(x: np.ndarray) -> np.ndarray:
    return np.asarray(_reversed_digits(x)[0])


def _asymmetry(x: np.ndarray) -> np.ndarray:
    return np.asarray((_digits(x) != _reversed_digits(x)).sum(0))


def _repeats(x: np.ndarray) -> np.ndarray:
    ordered = np.sort(_digits(x), axis=0)
    return np.asarray(((ordered[1:] == ordered[:-1]) & (ordered[1:] >= 0)).sum(0))


def _carries(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each carry takes 9 from the digit sum (Kummer's theorem, in base ten)."""
    x, y = abs(x), abs(y)
    first, second, total = (_digits(each).clip(0).sum(0) for each in (x, y, x + y))
    return np.asarray((first + second - total) // 9)


def _borrows(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of the larger less the smaller."""
    return _carries(np.minimum(abs(x), abs(y)), abs(abs(x) - abs(y)))
