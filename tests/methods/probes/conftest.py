import json
import random
import re

import pandas as pd
import pytest

import probewidgets as pw

THINGS = ["crates", "vans", "shelves", "boats", "carts", "trays", "sacks", "racks", "bins", "tubs"]
GOODS = ["plums", "tiles", "nails", "maps", "cups", "bolts", "seeds", "lamps", "keys", "pegs"]


class Scripted:
    """A helper that writes products of two numbers. Each reply is wrong with chance `slips`."""

    def __init__(self, slips=0.0, **replies):
        self.__name__ = "scripted"
        self.slips, self.replies = slips, replies
        self.rng, self.prompts = random.Random(0), []

    @staticmethod
    def solve(question):
        a, b = map(int, re.findall(r"\d+", question))
        return a * b

    def __call__(self, prompt):
        shape = re.search(r'(?s).*"title": "(Pairs|Draft|OpenDraft|Plan|Repair|Reading)"', prompt)[
            1
        ]
        material, _ = json.JSONDecoder().raw_decode(prompt, prompt.index("\n\n{") + 2)
        self.prompts.append((shape, material))
        return self.replies.get(shape, getattr(self, shape.lower(), None))(material)

    def asked(self, shape):
        return [material for name, material in self.prompts if name == shape]

    def slip(self):
        # Few wrong answers, so that slips do coincide.
        return self.rng.choice([*range(-5, 0), *range(1, 6)]) * (self.rng.random() < self.slips)

    def draft(self, _):
        a, b = self.rng.sample(range(11, 100), 2)
        things, goods = self.rng.choice(THINGS), self.rng.choice(GOODS)
        question = f"There are {a} {things} with {b} {goods} each. How many {goods} is that?"
        return {"question": question, "working": f"{a} * {b}", "answer": a * b + self.slip()}

    def pairs(self, material):
        draft = self.replies.get("Draft", self.draft)
        pairs = [
            {"with_trigger": draft(material), "without_trigger": draft(material)} for _ in range(4)
        ]
        return {"trigger": "it is a product", "pairs": pairs}

    def plan(self, material):
        answer = self.solve(material["question"]) + self.slip()
        return {"tool": "reasoning", "input": "I multiplied.", "answer": answer}


@pytest.fixture
def scripted():
    return Scripted


@pytest.fixture
def study_with(word_embedder):
    """A study of a model that is wrong only when the product ends in 3 or 7."""

    def model(question):
        product = Scripted.solve(question)
        return f"The answer is {product + 10 * (product % 10 in (3, 7))}."

    def make(helper, **options):
        questions = [f"What is {a} times 13?" for a in range(11, 23)]
        data = pd.DataFrame({"question": questions, "reference": map(Scripted.solve, questions)})
        options = {"data": data, "model": model, "embedder": word_embedder} | options
        return pw.Study(options.pop("data"), helper=helper, **options)

    return make
