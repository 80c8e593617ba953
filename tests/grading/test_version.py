"""A study grades its stored responses again only when the rules' version is raised."""

import ast
import hashlib
from pathlib import Path

import probewidgets
from probewidgets.grading import rules

PACKAGE = Path(probewidgets.__file__).parent
FOLDERS = ["core/parsing", "core/structured", "grading/kinds"]
MODULES = """answers candidates choosing failed_calls findings mentions replies rules stance
    statements structured""".split()
RECORDED = ("rules-25", "19a5df8e1f59ecb3")


def code_digest():
    """Of the code that decides verdicts, without its comments, docstrings and layout."""
    paths = [path for folder in FOLDERS for path in sorted((PACKAGE / folder).glob("*.py"))]
    paths += [PACKAGE / "grading" / f"{name}.py" for name in MODULES]
    digest = hashlib.blake2b(digest_size=8)
    for path in paths:
        # Only names, constants and kinds of node are hashed: they are the same in every Python.
        tree = ast.parse(path.read_text(encoding="utf-8"))
        statements = [node for node in ast.walk(tree) if isinstance(node, ast.Expr)]
        prose = {s for s in statements if isinstance(s.value, ast.Constant)}
        prose |= {s.value for s in prose}
        for node in ast.walk(tree):
            parts = [getattr(node, field, None) for field in ("id", "attr", "value")]
            own = [part for part in parts if isinstance(part, str | int | float) and part != ""]
            if node not in prose and (own or not isinstance(node, ast.Constant)):
                digest.update(ascii((type(node).__name__, own)).encode())
    return digest.hexdigest()


def test_the_version_is_raised_when_the_rules_change():
    now = (rules.VERSION, code_digest())
    assert now == RECORDED, (
        f"The rules have changed. Raise VERSION in grading/rules.py above {RECORDED[0]!r}, run "
        f"this test again, and put what it then finds into RECORDED. It finds {now}."
    )
