"""Checks that probewidgets can be installed beside the libraries that its users already have.

Each library is resolved alone, to its newest version. probewidgets must then resolve with that
library and all its dependencies held at those versions. Nothing is installed.
"""

import re
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
TOGETHER = "transformers sentence-transformers litellm lm-eval[hf] inspect-ai langchain".split()


def resolve(requirements: list[str], *arguments: str) -> list[str]:
    """A pin for every package that installing these would bring. A conflict raises."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "-", *arguments]
    pins = subprocess.check_output(command, input="\n".join(requirements), text=True)
    return re.findall(r"^[\w.-]+==\S+", pins, re.MULTILINE)


def check(libraries: list[str]) -> None:
    pins = resolve(libraries)
    resolve(pins, str(PROJECT), "--extra=local")
    names = {library.partition("[")[0] for library in libraries}
    own = ", ".join(pin for pin in pins if pin.partition("=")[0] in names)
    print(f"{own}: all {len(pins)} packages keep their versions", flush=True)


if __name__ == "__main__":
    for libraries in [*([library] for library in TOGETHER), TOGETHER, ["vllm"]]:
        check(libraries)
