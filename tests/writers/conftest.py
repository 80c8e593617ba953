import shutil
import subprocess

import pytest

from tests.models.scripted import ScriptedServer

COMMANDS = [
    "inspect eval inspect_task.py --model openai-api/openai/toy --log-dir out --display none",
    "promptfoo eval --providers openai:chat:toy -o out/results.json --no-cache",
]


@pytest.fixture(params=COMMANDS)
def run_other_tool(request, tmp_path, monkeypatch):
    """Runs the regression set in `tmp_path` against a scripted model, and gives the log's folder.

    Needs the tools on PATH, and probewidgets in the Python that they use.
    """
    command = request.param.split()
    assert shutil.which(command[0])

    def run(reply):
        (tmp_path / "out").mkdir()
        for name in ("OPENAI_API_KEY", "PROMPTFOO_DISABLE_TELEMETRY", "PROMPTFOO_DISABLE_UPDATE"):
            monkeypatch.setenv(name, "1")
        with ScriptedServer(reply) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            subprocess.run(command, cwd=tmp_path)
        return tmp_path / "out"

    return run
