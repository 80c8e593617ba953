"""Finds regular expressions in the package whose time grows faster than the text.

Each pattern is tried on texts that repeat its own parts, and the slowest text is then made longer.
It exits with 1 if a pattern blows up. Unix only.
"""

import argparse
import ast
import importlib
import pkgutil
import re
import signal
import sys
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from re import _compiler, _parser  # There is no public way to see a pattern's parts.
from types import ModuleType

import probewidgets

SHORT, LONG = 2_000, 16_000
TIME_LIMIT = 1.0
ALPHABET = "a1 A\n.,-_'\"\\({[<$*=/:#é\t"
# `Target.asks` and pandas' string methods take patterns too.
TAKE_PATTERNS = re.compile(r"re\.(?!escape)[a-z]+|.*\.asks|.*\.str\.(?:contains|extract|\w*match)")


def patterns(module: ModuleType) -> Iterator[tuple[int, re.Pattern[str] | None, str]]:
    """The line, the pattern and the slowest way in which it is used. None if it cannot be built."""
    source = Path(module.__file__).read_text()
    names = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Assign):
            names[node.value] = ast.unparse(node.targets[0])
        if not isinstance(node, ast.Call) or not TAKE_PATTERNS.fullmatch(ast.unparse(node.func)):
            continue
        uses = {node.func.attr}
        if uses == {"compile"} and names.get(node, "").startswith("_"):
            uses = set(re.findall(rf"\b{names[node]}\b(?! =)(?:\.(\w+))?", source))
        anchored = uses and uses <= {"match", "fullmatch"}
        yield node.lineno, built(node, module), min(uses) if anchored else "finditer"


def built(call: ast.Call, module: ModuleType) -> re.Pattern[str] | None:
    """A part that comes from the data, such as an escaped answer, is stood in for by a word."""
    scope = defaultdict(lambda: "ab", vars(__builtins__) | vars(module))
    flags = "|".join(["0", *re.findall(r"\bre\.[A-Z]+\b", ast.unparse(call))])
    if isinstance(call.args[0], ast.Name) and call.args[0].id not in scope:
        return None
    try:
        return re.compile(eval(ast.unparse(call.args[0]), scope, scope), eval(flags))
    except (AttributeError, TypeError, IndexError):
        return None


def samples(parts: _parser.SubPattern, lead: str, pumps: set[tuple[str, str]]) -> list[str]:
    """A few texts that match. `pumps` gains each repeated piece, with the text that leads to it."""
    texts = [""]
    for kind, value in parts:
        before, pieces = lead + texts[0], [""]
        if kind is _parser.BRANCH:
            pieces = [text for branch in value[1] for text in samples(branch, before, pumps)]
        elif kind is _parser.SUBPATTERN:
            pieces = samples(value[-1], before, pumps)
        elif kind is _parser.ATOMIC_GROUP:
            pieces = samples(value, before, pumps)
        elif kind in (_parser.ASSERT, _parser.ASSERT_NOT):
            samples(value[1], before, pumps)
        elif kind.name.endswith("REPEAT"):
            body = samples(value[2], before, pumps)
            pumps.update((before, piece) for piece in body if piece and value[1] > 3)
            pieces = [piece * max(value[0], 1) for piece in body] + [""] * (not value[0])
        elif kind is _parser.LITERAL:
            pieces = [chr(value)]
        elif kind in (_parser.IN, _parser.ANY, _parser.NOT_LITERAL):
            one = _compiler.compile(_parser.SubPattern(parts.state, [(kind, value)]))
            pieces = list(filter(one.match, ALPHABET))[:4] or ["½"]
        texts = [texts[0] + piece for piece in pieces] + [text + pieces[0] for text in texts[1:]]
    return texts[:8]


def hostile(pattern: re.Pattern[str]) -> set[tuple[str, str]]:
    """Pairs of an opening and a piece to repeat after it."""
    pumps = {("", piece) for piece in (*ALPHABET, "a ", "1 ", "1,", "1.", " \n", "Ab ")}
    whole = samples(_parser.parse(pattern.pattern, pattern.flags), "", pumps)
    restarts = {("", lead + piece) for lead, piece in pumps}
    return pumps | restarts | {("", text[:-1]) for text in whole if text[1:]}


def seconds(pattern: re.Pattern[str], use: str, lead: str, piece: str, size: int) -> float:
    """The CPU time on a text whose end spoils the match, up to the time limit."""
    times = []
    for end in ("\x00", "\n!"):
        text = lead + piece * (size // len(piece)) + end
        signal.setitimer(signal.ITIMER_VIRTUAL, TIME_LIMIT)
        start = time.process_time()
        try:
            found = getattr(pattern, use)(text)
            deque(found if use == "finditer" else (), maxlen=0)
        except KeyboardInterrupt:
            return TIME_LIMIT
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        times.append(time.process_time() - start)
    return max(times)


def blows_up(pattern: re.Pattern[str], use: str) -> str | None:
    """How it does, if it does: over 20 ms on the long text, and thrice what its length explains."""
    timed = sorted((seconds(pattern, use, *pump, SHORT), pump) for pump in hostile(pattern))
    for short, (lead, piece) in reversed(timed[-3:]):
        long = seconds(pattern, use, lead, piece, LONG)
        if long >= TIME_LIMIT or long > max(0.02, 3 * short * LONG / SHORT):
            return f"{short * 1e3:.1f} ms, then {long * 1e3:.0f} ms on {lead!r} + {piece!r} * n"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the grader's patterns")
    wanted = (
        ("probewidgets.grading", "probewidgets.core.parsing")
        if parser.parse_args().quick
        else ("probewidgets",)
    )
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    tried = slow = 0
    for found in pkgutil.walk_packages(probewidgets.__path__, "probewidgets."):
        if not found.name.startswith(wanted) or found.name.endswith("__main__"):
            continue
        for line, pattern, use in patterns(importlib.import_module(found.name)):
            tried += pattern is not None
            if pattern is None:
                print(f"{found.name}:{line} is built from local values, and was not tried")
            elif how := blows_up(pattern, use):
                slow += 1
                print(f"{found.name}:{line} blows up: {how}")
    print(f"{tried} patterns on {SHORT:,} and {LONG:,} characters: {slow} blow up")
    sys.exit(bool(slow))


if __name__ == "__main__":
    main()
