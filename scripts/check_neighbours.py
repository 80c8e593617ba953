"""Checks that probewidgets can be installed beside the libraries that its users already have.

Each library is resolved to its newest versions, alone and then with probewidgets. Nothing is
installed. The check fails if that changes the version of one of them.
"""

import re
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"
TOGETHER = "transformers sentence-transformers litellm lm-eval[hf] inspect-ai langchain".split()
NEIGHBOURS = [*TOGETHER, "vllm"]


def resolve(libraries: list[str], *arguments: str) -> dict[str, str]:
    """The version of every package that installing these would bring."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "-", *arguments]
    pins = subprocess.check_output(command, input="\n".join(libraries), text=True)
    return dict(re.findall(r"^([\w.-]+)==(\S+)", pins, re.MULTILINE))


def main() -> int:
    names = {library.partition("[")[0] for library in NEIGHBOURS}
    failed = False
    for libraries in [*([library] for library in NEIGHBOURS), TOGETHER]:
        alone, beside = resolve(libraries), resolve(libraries, str(PROJECT), "--extra=local")
        changed = {
            name: beside[name] for name in alone if beside.get(name) not in (None, alone[name])
        }
        own = [name for name in alone if any(name == n.partition("[")[0] for n in libraries)]
        moves = [f"{name} {alone[name]} to {version}" for name, version in changed.items()]
        print(", ".join(f"{name} {alone[name]}" for name in own), end=": ")
        print(f"changes {', '.join(moves)}" if moves else "changes no package", flush=True)
        failed |= bool(names & changed.keys())
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
