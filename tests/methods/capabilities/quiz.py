"""A small benchmark with known topics, in which the model is bad at fractions."""

import json
import re
import zlib

import numpy as np
import pandas as pd

import probewidgets as pw

TOPICS = {
    "fractions": ("maths", "numerator denominator halves thirds quarters simplify"),
    "triangles": ("maths", "angle hypotenuse vertex isosceles perimeter bisector"),
    "cells": ("science", "membrane nucleus ribosome mitosis organelle cytoplasm"),
    "planets": ("science", "orbit moon rings gravity comet telescope"),
}


def embed(texts):
    vectors = np.full((len(texts), 256), 1e-3)
    for row, text in enumerate(texts):
        for word in re.findall(r"[a-z]{4,}", text.lower()):
            vectors[row, zlib.crc32(word.encode()) % 256] += 3 if word in TOPICS else 1
    return vectors


def quiz(per_topic=60, seed=0, prefix="c"):
    rng = np.random.default_rng(seed)
    rows = []
    for topic, (subject, words) in TOPICS.items():
        for number in range(per_topic):
            picked = " ".join(rng.choice(words.split(), 3, replace=False))
            right = rng.random() < (0.2 if topic == "fractions" else 0.85)
            rows.append(
                {
                    "id": f"{prefix}-{topic}-{number}",
                    "question": f"In {topic}, what about {picked}, part {number}?",
                    "reference": "4",
                    "response": "4" if right else "I cannot help with that.",
                    "score": float(right),
                    "model": "small",
                    "subject": subject,
                    "topic": topic,
                }
            )
    return pd.DataFrame(rows)


def unanswered(frame):
    return frame.drop(columns=["response", "score", "model"])


def two_models():
    """The larger model has mended fractions, and is otherwise the same."""
    small = quiz()
    mended = small["score"].mask(small["topic"] == "fractions", 1.0)
    return pd.concat([small, small.assign(model="large", score=mended, response=None)])


def bad_at_fractions(question):
    return "5" if "fractions" in question else "4"


def study(frame=None, **options):
    return pw.Study(quiz() if frame is None else frame, **{"embedder": embed} | options)


def node_of(tree, topic):
    return next(node for node in tree.root.children if topic in node.name.lower())


def scripted_helper(prompts):
    """Annotates each question with its topic and first word, and names each group by its topic."""

    def helper(prompt):
        prompts.append(prompt)
        items = re.findall(r"^(\d+)\. (.*)$", prompt, re.MULTILINE)
        topics = [next(t for t in TOPICS if t in text.lower()) for _, text in items]
        if '"title": "Annotations"' in prompt:
            key = "annotations"
            rows = [
                {"capability": f"Knowing {topic} {json.loads(text).split()[4]}"}
                for topic, (_, text) in zip(topics, items, strict=True)
            ]
        else:
            key = "groups"
            rows = [{"name": f"About {t}", "description": f"Working with {t}"} for t in topics]
        return {key: [row | {"number": number} for number, row in enumerate(rows, 1)]}

    return helper
