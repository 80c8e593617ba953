"""The embedded model on built-in tasks: time for each answer in a batch and alone, and memory."""

import argparse
import random
import resource
import time

import probewidgets as pw
from probewidgets.models import Model, resolve
from probewidgets.records import Request

SYSTEM = "Answer the question directly in one short sentence."


def sample(model: Model, count: int) -> list[Request]:
    dice, tasks, requests = random.Random(0), list(pw.builtin_tasks()), []
    while len(requests) < count:
        task = dice.choice(tasks)
        if case := task.case({name: dice.choice(values) for name, values in task.space.items()}):
            requests.append(model.request(case))
    return requests


def timed(model: Model, batches: list[list[Request]]) -> tuple[float, list[str]]:
    began = time.process_time()
    texts = [answer.reply.text for batch in batches for answer in model.send(batch, capped=False)]
    return (time.process_time() - began) / len(texts), texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="16 questions to the 135M model")
    size, count = ("135M", 16) if parser.parse_args().quick else ("360M", 64)
    name = f"local/HuggingFaceTB/SmolLM2-{size}-Instruct"
    model = resolve(pw.Endpoint(name, system=SYSTEM, max_tokens=32))
    model.prepare()
    requests = sample(model, count)
    together, texts = timed(model, [requests])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{count} at once: {together:.2f} s of CPU an answer, and {peak:.1f} GB at the peak")
    alone, singles = timed(model, [[request] for request in requests[::8]])
    same = sum(a == b for a, b in zip(singles, texts[::8], strict=True))
    print(f"every eighth, alone: {alone:.2f} s an answer; {same} of {len(singles)} texts the same")


if __name__ == "__main__":
    main()
