"""Short ways to put questions to a runner."""

import time

from probewidgets.core.records import Case
from probewidgets.models import resolve


def questions(count):
    return [f"q{number}" for number in range(count)]


def start(runner, spec, texts, **options):
    model = resolve(spec)
    requests = [model.request(Case(text, text)) for text in texts]
    return runner.run(model, requests, role="model", **options)


def ask(runner, spec, texts, *, into=None, **options):
    """The replies in order. `into` gets those that came before an error."""
    replies = {} if into is None else into
    for arrived in start(runner, spec, texts, **options):
        assert not replies.keys() & dict(arrived).keys()
        replies.update(arrived)
    return [replies[index] for index in range(len(texts))]


def put(runner, spec, *cases):
    model = resolve(spec)
    run = runner.run(model, [model.request(case) for case in cases], role="model")
    replies = dict(pair for arrived in run for pair in arrived)
    return [replies[at] for at in range(len(cases))]


def calls(ledger):
    return sum(row.calls for row in ledger.spending())


def cost(ledger):
    return sum(row.cost or 0 for row in ledger.spending())


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.005)
