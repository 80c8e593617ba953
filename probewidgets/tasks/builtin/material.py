"""What the built-in tasks make their instances from."""

from random import Random
from typing import TypeAlias

Posed: TypeAlias = tuple[list[str], object] | tuple[list[str], object, dict[str, str]] | None
"""Wordings, the reference and perhaps further columns; None declines the combination."""

SEEDS = range(1_000_000)

NAMES = (
    "Alice Bruno Chloe David Elena Felix Greta Hugo Irene Jonas Karen Leo Maya Nina Oscar Priya "
    "Quinn Rosa Sam Tara Umar Vera Walter Xenia Yusuf Zoe Anton Bella Carlos Dina Emil Fiona "
    "Gavin Hana Ivan Julia Kofi Lena Marco Nadia"
).split()

WORDS = (
    "apple river stone cloud tiger window garden pencil silver forest candle bridge rabbit market "
    "winter button castle dragon engine flower guitar hammer island jacket kitten ladder mirror "
    "needle ocean pepper rocket saddle table valley wagon basket carpet desert finger lemon "
    "monkey napkin pillow ribbon spider tunnel violin wallet zebra anchor"
).split()


def number(rng: Random, digits: int) -> int:
    """A whole number with exactly that many digits, and at least 2."""
    return rng.randrange(max(2, 10 ** (digits - 1)), 10**digits)


def listing(items: list[str]) -> str:
    """The items as prose: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
