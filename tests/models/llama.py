"""Starts a real llama-server on loopback, with a model that is converted once and cached."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

import pytest

from probewidgets.models.machine import threads
from tests.models import gguf_files


@contextmanager
def llama_server(size="135M", *options, context=2048, slots=1):
    """Yields the base URL. `size` is 135M, 360M, 1.7B or vision. The slots share the context."""
    name = "SmolVLM-256M-Instruct" if size == "vision" else f"SmolLM2-{size}-Instruct"
    command = [_program(), "--model", gguf_files.language_model(name)]
    command += ["--host", "127.0.0.1", "--no-warmup"]
    if size == "vision":
        command += ["--mmproj", gguf_files.vision_encoder(name)]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command += ["--port", port, "--ctx-size", context, "--parallel", slots, *options]
    command += ["--threads", threads() or -1]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([str(part) for part in command], stdout=log, stderr=log)
        try:
            while not _healthy(port):
                if process.poll() is not None:
                    log.seek(0)
                    pytest.fail(f"llama-server ended at once:\n{log.read()[-3000:]}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
            process.wait()


def _program():
    program = shutil.which(os.environ.get("PROBEWIDGETS_LLAMA_SERVER") or "llama-server")
    if program is None:
        absent = pytest.fail if os.environ.get("CI") else pytest.skip
        absent("llama-server is not on PATH, and PROBEWIDGETS_LLAMA_SERVER does not name it.")
    return program


def _healthy(port):
    address = f"http://127.0.0.1:{port}/health"
    with suppress(OSError), build_opener(ProxyHandler({})).open(address, timeout=5):
        return True
    return False
