"""Grading time on replies made to slow a pattern matcher, beside ordinary prose of equal length."""

import argparse
import time
from dataclasses import replace
from functools import partial

from probewidgets.core.records import Case, Reply
from probewidgets.grading import resolve
from probewidgets.grading.replies import MAX_REPLY

PROSE = "She has 12 apples and buys 30 more, so we add them. "
UNITS = [
    *("1", "1,", "1 ", "1.", "1/", "1:", "a", "a ", "A", " ", "\n", ". ", "(", "[", "{", "$", "*"),
    *('"', "'a' ", "\\", "\\boxed{", "\\(", "one ", "fig, ", "Ann ", "(A) ", "yes. ", "May 1 "),
    *("answer is ", '"answer": "', "<think>", "<answer>", "\nQ:", "```", "1 = ", "not 1 or ", "é"),
    *("Check 1. ", "[1]", "-", "Mary ", "Ann is larger than Bob "),
]
CASES = [
    Case("c", question, (reference,))
    for question, reference in [
        ("What is 12 + 30?", "42"),
        ("Which?\n(A) 1\n(B) Ann\n(C) fig", "B"),
        ("Is it?", "yes"),
        ("When?", "5 May 2021"),
        ("Sort 2, 1", "1, 2"),
        ("Sort pear, fig", "fig, pear"),
        ("Solve.", r"\sqrt{2}"),
        ("Give JSON.", '{"a": 1}'),
        ("Who wrote it?", "Mary Wollstonecraft Shelley"),
        ("Who is larger, Ann or Bob?", "Ann"),
    ]
]


def slowest(unit: str, size: int, *, in_question: bool = False) -> tuple[float, str]:
    """The CPU seconds of the slowest kind of reference, and that reference."""
    grade, text = resolve(None, helper=None), f"x {unit * (size // len(unit))}"[:size]
    times = []
    for case in CASES:
        asked = replace(case, question=text * in_question + case.question)
        start = time.process_time()
        grade([(asked, Reply(text))])
        times.append((time.process_time() - start, case.reference[0]))
    return max(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the shortest length")
    runs = [(15_000, False), (15_000, True), (MAX_REPLY, False)]
    for size, in_question in runs[:1] if parser.parse_args().quick else runs:
        time_of = partial(slowest, size=size, in_question=in_question)
        prose, _ = time_of(PROSE)
        worst = sorted(((*time_of(unit), unit) for unit in UNITS), reverse=True)
        where = "reply and question" if in_question else "reply"
        print(f"{size:,} characters of {where}: prose {prose * 1e3:.0f} ms")
        for seconds, reference, unit in worst[:5]:
            print(
                f"  {unit!r} against {reference!r}: {seconds * 1e3:.0f} ms, {seconds / prose:.1f}x"
            )


if __name__ == "__main__":
    main()
