"""Record the study that `pw.example("prompt")` opens. It takes a few minutes on two cores.

    python -m scripts.make_prompt_example [WORKING_FILE]

A shop's assistant answers from a product's page, but one line of its system prompt is out of date.
"""

import sys
from pathlib import Path

import probewidgets as pw
from probewidgets.cli import demo
from probewidgets.study.example import FILES
from scripts.make_example import pack

SYSTEM = """You work for a kitchen shop.
Be polite.
Delivery always takes 14 days.
Do not mention other shops.
Answer the question directly in one short sentence."""
GOODS = "kettle toaster teapot blender saucepan grater whisk ladle colander apron".split()
BUDGET = 150


def cases() -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for number, item in enumerate(GOODS):
        price, days = 17 + 3 * number, 2 + number % 7
        page = f"The {item} costs {price} pounds and arrives in {days} days."
        rows.append({"question": f"{page} How much does the {item} cost?", "reference": price})
        rows.append({"question": f"{page} How long does delivery take?", "reference": days})
    return rows


def main(path: Path) -> None:
    study = pw.Study(
        cases(), model=pw.Endpoint(demo.MODEL, system=SYSTEM, max_tokens=32), path=path
    )
    print(study.evaluate())
    print(study.explain(budget=BUDGET))
    study.failure_modes()
    pack(path, FILES["prompt"])


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "prompt.study"))
