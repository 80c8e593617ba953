import numpy as np
import pandas as pd
import pytest

import probewidgets as pw

WORDS = ["apples", "trains", "comets", "violins"]


class World:
    """Cases of varied ease, earlier models of varied ability, and new models like them."""

    def __init__(self, cases=400, models=8, seed=0):
        self.rng = np.random.default_rng(seed)
        self.ids = [f"c{n}" for n in range(cases)]
        self.ease = self.rng.normal(0, 2.5, cases)
        abilities = np.linspace(-1, 1, models)
        self.history = pd.DataFrame({f"m{n}": self.model(a) for n, a in enumerate(abilities)})

    def model(self, ability):
        passed = self.rng.logistic(size=len(self.ids)) < self.ease + ability
        return pd.Series(passed.astype(float), self.ids)


@pytest.fixture
def make_world():
    return World


@pytest.fixture
def world():
    return World()


@pytest.fixture
def drive():
    def drive(sampler, truth, budget):
        asked = []
        while len(asked) < budget and (ids := sampler.ask(10)):
            sampler.tell(truth[ids])
            asked += ids
        return asked

    return drive


class Doubler:
    """A model that doubles numbers, and fails whenever the question is about comets."""

    __name__ = "doubler"

    def __init__(self, broken=lambda number: False, interrupt_at=None):
        self.asked, self.broken, self.interrupt_at = [], broken, interrupt_at

    def __call__(self, question):
        if len(self.asked) == self.interrupt_at:
            self.interrupt_at = None
            raise KeyboardInterrupt
        self.asked.append(question)
        number = int(question.split()[-2])
        if self.broken(number):
            raise RuntimeError("no route")
        return str(2 * number + ("comets" in question))


@pytest.fixture
def doubler():
    return Doubler


@pytest.fixture
def cases():
    rows = [
        {
            "id": f"c{n}",
            "question": f"{WORDS[n % 4]}: double {n} {WORDS[n % 4]}",
            "reference": 2 * n,
        }
        for n in range(120)
    ]
    return pd.DataFrame(rows)


@pytest.fixture
def study_of(cases, word_embedder):
    def make(model, data=cases, **options):
        named = {} if isinstance(model, str) else {"model_name": "doubler"}
        return pw.Study(data, model=model, **{"embedder": word_embedder, **named, **options})

    return make
