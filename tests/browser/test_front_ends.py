"""The README's example outside Jupyter's own front ends.

marimo is real. VS Code's renderer is real, and so is the kernel; `stand_in.js` takes the place of
its Jupyter extension, and of all of Colab.
"""

import base64
import os
import re
import shutil
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel
from playwright.sync_api import expect

import probewidgets as pw
from probewidgets.widgets.channel import Channel
from probewidgets.widgets.markup import page as bare_page
from tests.methods.modes.logs import small_study

README = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```python\n(.*?)```", README, re.DOTALL)[1]
RENDERER = "lib/vscode/extensions/notebook-renderers/renderer-out/index.js"
AS_IN_COLAB = """
import sys, types
sys.modules["google.colab"] = types.ModuleType("google.colab")
"""
FORWARDED = {"display_data", "update_display_data", "comm_open", "comm_msg"}


@pytest.fixture
def vs_code_renderer():
    command = shutil.which(os.environ.get("PROBEWIDGETS_CODE_SERVER", "code-server"))
    if command is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Put conda-forge's code-server on PATH, or in PROBEWIDGETS_CODE_SERVER."
        )
    return (Path(command).parents[1] / "share/code-server" / RENDERER).read_text(encoding="utf-8")


@pytest.fixture
def stand_in(pages, tmp_path):
    """Runs cells in a kernel, and gives the page that shows their outputs."""
    env = os.environ | {"IPYTHONDIR": str(tmp_path / "ipython")}
    manager, client = start_new_kernel(cwd=tmp_path, env=env, startup_timeout=120)

    def exchange(sent):
        if sent:
            client.shell_channel.send(client.session.msg("comm_msg", sent))
        channel = client.iopub_channel
        messages = [channel.get_msg() for _ in iter(channel.msg_ready, False)]
        pages.faults += [m["content"]["traceback"] for m in messages if m["msg_type"] == "error"]
        return [
            {
                "type": message["msg_type"],
                "content": message["content"],
                "buffers": [base64.b64encode(buffer).decode() for buffer in message["buffers"]],
            }
            for message in messages
            if message["msg_type"] in FORWARDED
        ]

    page = pages.new(height=2600)

    def run(cells, renderer=None):
        page.on("pageerror", lambda error: pages.faults.append(error.stack or str(error)))
        page.expose_function("toKernel", exchange)
        page.evaluate("source => { globalThis.vsCodeRenderer = source }", renderer)
        page.add_script_tag(path=Path(__file__).with_name("stand_in.js"))
        for cell in cells:
            client.execute(cell)
        return page

    yield run
    page.close()
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def rename_the_first_mode(view, folder):
    card = view.get_by_role("article", name="Mode m1", exact=True)
    expect(card).to_contain_text("Wraps around at 1,500", timeout=60_000)
    card.get_by_role("button", name="Rename", exact=True).click()
    view.locator("form input").press_sequentially("Overflows")
    view.locator("form input").press("Enter")
    expect(card.get_by_role("heading")).to_have_text("Overflows")
    assert pw.Study.open(folder / "first.study").failure_modes()["m1"].name == "Overflows"


def search_from_a_branch(view):
    view.locator("button.branch").first.click()
    view.get_by_role("button", name="New search from").click()
    expect(view.locator(".probewidgets-beneath .frame[data-kernel=ready]")).to_contain_text(
        "Finished"
    )


def test_vs_code_renders_views_and_they_take_edits(vs_code_renderer, stand_in, tmp_path):
    page = stand_in([EXAMPLE], vs_code_renderer)
    rename_the_first_mode(page, tmp_path)
    # Once the refreshed output has been rendered, there is still one of each view.
    expect(page.locator(".frame[data-saving=false][data-kernel=ready]")).to_have_count(2)
    expect(page.locator(".probewidgets-summary")).to_have_count(0)


def test_isolated_outputs_get_the_plain_widget(stand_in, tmp_path):
    page = stand_in([AS_IN_COLAB, EXAMPLE])
    rename_the_first_mode(page.frame_locator("iframe >> nth=1"), tmp_path)
    search_from_a_branch(page.frame_locator("iframe >> nth=0"))


@pytest.fixture
def marimo_page(pages, tmp_path):
    def cell(code):
        return f"@app.cell\ndef _():\n{textwrap.indent(code, '    ')}\n    return\n"

    app = tmp_path / "app.py"
    app.write_text(f"import marimo\napp = marimo.App()\n{cell(EXAMPLE + 'None')}{cell('modes')}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "marimo", "run", app, "--headless", f"--port={port}"]
    private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(tmp_path))
    env = os.environ | private | {"MARIMO_SKIP_UPDATE_CHECK": "1", "PYTHONUNBUFFERED": "1"}
    with (log := tmp_path / "marimo.log").open("w") as output:
        server = subprocess.Popen(command, cwd=tmp_path, env=env, stdout=output, stderr=output)
    try:
        while f":{port}" not in log.read_text():
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)
        page, url = pages.new(height=2600), f"http://127.0.0.1:{port}"
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(url)
        yield page
    finally:
        server.kill()
        server.wait()


def test_marimo_shows_the_widget(marimo_page, tmp_path, screenshot):
    rename_the_first_mode(marimo_page, tmp_path)
    search_from_a_branch(marimo_page)
    screenshot(marimo_page, "marimo")


def test_only_a_notebooks_view_says_how_to_reach_a_kernel(pages, show, screenshot):
    modes = small_study().failure_modes()
    report = show(modes)
    channel = Channel(modes)
    channel.close()
    page = pages.offline(bare_page("Saved", channel.snapshot.html(channel.key)))
    expect(page.get_by_text("no kernel is connected")).to_contain_text("pw.view(result)")
    screenshot(page, "no-kernel")
    expect(report.get_by_text("Read-only")).to_have_count(0)
