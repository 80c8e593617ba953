import re
import threading

import pytest

import probewidgets as pw


@pw.task(a=range(1, 101), b=range(1, 101))
def addition(a, b):
    return f"What is {a} plus {b}?", a + b


@pw.task(a=range(1, 101), b=range(1, 101))
def product(a, b):
    return f"What is {a} times {b}?", a * b


class Planted:
    """Right, except on sums of two numbers from 61 to 85. `before` runs ahead of each answer."""

    def __init__(self):
        self.asked, self.before, self._lock = [], lambda count: None, threading.Lock()

    def answer(self, question):
        with self._lock:
            count = len(self.asked)
        self.before(count)
        with self._lock:
            self.asked.append(question)
        a, b = map(int, re.findall(r"\d+", question)[:2])
        if "times" in question:
            return str(a * b)
        return str(a + b + (60 < a <= 85 and 60 < b <= 85))


@pytest.fixture
def tasks():
    return [addition, product]


@pytest.fixture
def model():
    return Planted()


@pytest.fixture
def make_study(tasks, model, word_embedder):
    def make(data=tasks, **options):
        defaults = {"model": model.answer, "model_name": "planted", "embedder": word_embedder}
        return pw.Study(data, **defaults | options)

    return make
