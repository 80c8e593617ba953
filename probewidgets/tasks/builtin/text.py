"""Strings, and following a format."""

from collections.abc import Callable
from random import Random

from probewidgets.tasks.builtin.material import SEEDS, WORDS, Posed
from probewidgets.tasks.family import task

_EXACT = {"match": "exact"}
_SEPARATORS = {"single spaces": " ", "hyphens with no spaces": "-", "slashes with no spaces": "/"}
_CASES: dict[str, tuple[Callable[[str], str], Callable[[str], str]]] = {
    "lower case": (str.upper, str.lower),
    "upper case": (str.lower, str.upper),
}


@task(words=(1, 2, 4, 10, 80), seed=SEEDS)
def letter_count(words: int, seed: int) -> Posed:
    """Counting how often a letter occurs in a text."""
    rng = Random(seed)
    text = " ".join(rng.choices(WORDS, k=words))
    letter = rng.choice(text.replace(" ", ""))
    return [
        f'How many times does the letter "{letter}" appear in "{text}"?',
        f'Count the letter "{letter}" in "{text}". Answer with the number only.',
        f'Text: "{text}"\nHow many times does the letter "{letter}" occur in the text?',
    ], text.count(letter)


@task(length=(2, 3, 4, 8, 60), seed=SEEDS)
def reversal(length: int, seed: int) -> Posed:
    """Writing a string of letters backwards."""
    # Consonants only, so that the answer is never a word that a reply might use anyway.
    text = "".join(Random(seed).choices("bcdfghjklmnpqrstvwxz", k=length))
    if text == text[::-1]:
        return None
    return [
        f'Write "{text}" backwards. Answer with the reversed letters only.',
        f'Reverse the string "{text}". Give only the result.',
        f'What is "{text}" with its letters in reverse order? Reply with that string alone.',
    ], text[::-1]


@task(length=(3, 5, 10, 50), position=("first", "last", "second", "middle"), seed=SEEDS)
def word_position(length: int, position: str, seed: int) -> Posed:
    """Picking the word at a given place in a list."""
    rng = Random(seed)
    words = rng.sample(WORDS, length)
    index = {"first": 0, "second": 1, "last": -1}.get(position, length // 2)
    place = f"word number {index + 1}" if position == "middle" else f"the {position} word"
    text = ", ".join(words)
    return [
        f"What is {place} in this list: {text}? Answer with that word only.",
        f"List: {text}\nWrite {place} of the list, and nothing else.",
        f"Give only {place} of the following list: {text}",
    ], words[index]


@task(words=(1, 2, 4, 10, 50), to=tuple(_CASES), seed=SEEDS)
def letter_case(words: int, to: str, seed: int) -> Posed:
    """Rewriting a text in the letter case that was asked for."""
    before, after = _CASES[to]
    text = before(" ".join(Random(seed).sample(WORDS, words)))
    return (
        [
            f"Rewrite this in {to}, and reply with nothing else: {text}",
            f"Convert the text to {to}. Output only the converted text.\nText: {text}",
            f"Reply with only the following, changed to {to}: {text}",
        ],
        after(text),
        _EXACT,
    )


@task(times=(2, 3, 5, 9, 37), separator=tuple(_SEPARATORS), seed=SEEDS)
def repetition(times: int, separator: str, seed: int) -> Posed:
    """Repeating a word an exact number of times in a given format."""
    word = Random(seed).choice(WORDS)
    return (
        [
            f"Write the word {word} {times} times, separated by {separator}, and nothing else.",
            f"Reply with only the word {word}, {times} times in all, separated by {separator}.",
            f"Output only {times} copies of the word {word}, separated by {separator}.",
        ],
        _SEPARATORS[separator].join([word] * times),
        _EXACT,
    )
