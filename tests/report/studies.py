"""A study on which every verb has been run."""

import re

import probewidgets as pw

PRIVATE = ("walrus", "pelican")
"""A word of every question, and one of every response."""


@pw.task(a=range(1, 1000), b=range(1, 1000))
def addition(a, b):
    """Add two numbers."""
    return f"A walrus asks: what is {a} + {b}?", a + b


@pw.task(a=range(2, 100), b=range(2, 100))
def product(a, b):
    """Multiply two numbers."""
    return f"A walrus asks: what is {a} * {b}?", a * b


def full_study(path, embedder):
    """Gives the study, and the list of questions that its model was asked."""
    asked = []

    def model(question):
        asked.append(question)
        a, b = map(int, re.findall(r"\d+", question)[:2])
        answer = a + b - 10 * (a > 600) if "+" in question else a * b * (10 if b > 70 else 1)
        return f"So says the pelican. The answer is {answer}."

    study = pw.Study(
        [addition, product], model=model, model_name="toy", embedder=embedder, path=path
    )
    study.evaluate(80)
    study.estimate(budget=20)
    study.discover(budget=10, strategy="pool")
    study.capabilities()
    study.search(budget=40)
    study.attribute()
    modes = study.failure_modes()
    first = next(iter(modes)).id
    modes.rename(first, "Slips a digit")
    modes.annotate(first, "Seen in production too.")
    return study, asked
