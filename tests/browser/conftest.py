"""Chromium, with or without a real JupyterLab."""

import base64
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path

import nbformat
import pytest
from markupsafe import Markup
from playwright.sync_api import expect, sync_playwright

from probewidgets.widgets.channel import Channel
from probewidgets.widgets.markup import page as bare_page
from probewidgets.widgets.markup import standalone

ROOT = Path(__file__).parents[2]
LAYOUT = Path(__file__).with_name("layout.js").read_text(encoding="utf-8")
PATIENCE_MS = 90_000
expect.set_options(timeout=30_000)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.browser)


# Playwright keeps an event loop running in this thread, which other modules must not inherit.
@pytest.fixture(scope="module")
def chromium():
    names = [
        os.environ.get("PROBEWIDGETS_CHROMIUM"),
        "chromium",
        "chromium-browser",
        "google-chrome",
    ]
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    if path is None:
        pytest.fail("Put Chromium on PATH, or set PROBEWIDGETS_CHROMIUM to its executable.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Pages:
    """Opens pages, and collects what they did wrong."""

    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder
        self.contexts, self.faults = [], []

    def new(self, *, dark=False, width=1000, height=900, **options):
        context = self.browser.new_context(
            viewport={"width": width, "height": height},
            color_scheme="dark" if dark else "light",
            **options,
        )
        context.set_default_timeout(PATIENCE_MS)
        self.contexts.append(context)
        return context.new_page()

    def offline(self, html, *, own=True, prepare=None, page=None, **options):
        """Open HTML text or a file, in a new page unless one is given.

        A page that is all our `own` must not even try the network.
        """
        path = html
        if isinstance(html, str):
            path = self.folder / f"{uuid.uuid4().hex}.html"
            path.write_text(html, encoding="utf-8")
        page = page or self.new(**options)

        def refuse(route):
            if own:
                self.faults.append(f"A request for {route.request.url}")
            route.abort()

        page.unroute_all()
        page.route(lambda url: not url.startswith(path.as_uri()), refuse)
        if own:
            page.on("pageerror", lambda error: self.faults.append(error.stack or str(error)))
        if prepare:
            prepare(page)
        page.goto(path.as_uri())
        return page


@pytest.fixture
def pages(chromium, tmp_path):
    pages = Pages(chromium, tmp_path)
    yield pages
    for context in pages.contexts:
        context.close()
    assert not pages.faults


STAND_IN_MODEL = """
const listeners = [];
globalThis.probewidgetsModels = new Map([[%s, {
  on: (event, listener) => event === "msg:custom" && listeners.push(listener),
  send: (message) => exchange(message),
}]]);
let turn = Promise.resolve();
function exchange(sent) {
  turn = turn.then(async () => {
    for (const [message, buffers] of await toPython(sent)) {
      const bytes = buffers.map((text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0)));
      for (const listener of listeners) listener(message, bytes);
    }
  });
}
setInterval(() => exchange(null), 100);
"""


@pytest.fixture
def show(pages):
    """Opens a result's HTML with no Jupyter. With `live`, its buttons reach the result itself."""
    channels = []

    def open_live(result, **options):
        channel, outbox = Channel(result), []
        channels.append(channel)
        channel.send = lambda message, buffers: outbox.append(
            [message, [base64.b64encode(buffer).decode() for buffer in buffers]]
        )

        def exchange(message):
            if message:
                channel.receive(message)
            return [outbox.pop(0) for _ in range(len(outbox))]

        def link(page):
            page.expose_function(f"toPython{channel.key}", exchange)

        script = STAND_IN_MODEL.replace("toPython", f"toPython{channel.key}")
        script = Markup(f"<script>{script % json.dumps(channel.key)}</script>")
        html = bare_page(channel.view.title, script + channel.snapshot.html(channel.key))
        return pages.offline(html, prepare=link, **options)

    def show(result, *, live=False, texts=True, **options):
        if live:
            page = open_live(result, **options)
        else:
            page = pages.offline(standalone(result, texts=texts), **options)
        page.locator(f".frame[data-kernel={'ready' if live else 'none'}]").wait_for()
        return page

    yield show
    for channel in channels:
        channel.close()


@pytest.fixture(scope="session")
def axe():
    """Asserts that axe-core finds nothing serious in a page's views, or in `scope`."""
    source = (ROOT / "js/node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")

    def check(page, scope=".probewidgets"):
        page.evaluate(f"() => {{ if (!window.axe) (function (define) {{ {source}\n }})() }}")
        found = page.evaluate("scope => axe.run(scope, {resultTypes: ['violations']})", scope)
        serious = [
            f"{rule['id']}: {node['html'][:200]}\n{node['failureSummary']}"
            for rule in found["violations"]
            if rule["impact"] in {"serious", "critical"}
            for node in rule["nodes"][:3]
        ]
        assert not serious, "\n".join(serious)

    return check


@pytest.fixture(scope="session")
def screenshot():
    """Saves a picture into the folder PROBEWIDGETS_SCREENSHOTS, if that is set."""

    def save(page, name):
        if folder := os.environ.get("PROBEWIDGETS_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)

    return save


LAB_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
}


@pytest.fixture(scope="package")
def jupyter_server(tmp_path_factory):
    """One server on loopback, with settings and trust of its own. Gives (url, token, root, env)."""
    home, root = tmp_path_factory.mktemp("jupyter"), tmp_path_factory.mktemp("notebooks")
    for plugin, settings in LAB_SETTINGS.items():
        path = home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    if (extension := ROOT / "probewidgets" / "labextension").is_dir():
        shutil.copytree(extension, home / "data" / "labextensions" / "probewidgets")
    env = os.environ | {
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_PATH": str(home / "data"),  # Ahead of an installed copy of the extension.
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTER_TOKEN": secrets.token_hex(16),
    }
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        f"--ServerApp.root_dir={root}",
        "--expose-app-in-browser",
        "--JupyterNotebookApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    log = home / "server.log"
    with log.open("w") as output:
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, env=env, stdout=output, stderr=output)
    try:
        while not (found := [p for p in home.glob("runtime/jpserver-*.json") if p.stat().st_size]):
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)
        yield json.loads(found[0].read_text())["url"], env["JUPYTER_TOKEN"], root, env
    finally:
        server.terminate()
        server.wait(60)


class Notebook:
    """A notebook that is open in a page."""

    PANEL = "jupyterapp.shell.currentWidget"

    def __init__(self, lab, page, path):
        self.lab, self.page, self.path, self.folder = lab, page, path, path.parent

    def ready(self, *, kernel=True):
        self.page.wait_for_function(f"window.jupyterapp && {self.PANEL}?.context?.isReady")
        if kernel:
            self.wait()
        return self

    def wait(self):
        """Until the kernel is idle and no cell is running."""
        self.page.wait_for_function(
            f"""{self.PANEL}.sessionContext.session?.kernel?.status === "idle" &&
            {self.PANEL}.content.widgets.every((cell) => cell.model.executionState !== "running")"""
        )

    def command(self, name, args=None, *, wait=True):
        call = "jupyterapp.commands.execute(name, args)"
        script = f"async ([name, args]) => {{ {'await' if wait else ''} {call} }}"
        self.page.evaluate(script, [name, args or {}])

    def run_all(self, *, wait=True):
        self.command("notebook:run-all-cells", wait=wait)
        if wait:
            self.assert_no_error()

    def run(self, index, *, wait=True):
        self.page.evaluate(f"{self.PANEL}.content.activeCellIndex = {index}")
        self.page.evaluate(f"{self.PANEL}.content.deselectAll()")
        self.command("notebook:run-cell", wait=wait)

    def outputs(self, index):
        """A cell's outputs, as they would be saved."""
        return self.page.evaluate(f"{self.PANEL}.model.cells.get({index}).toJSON().outputs")

    def assert_no_error(self):
        errors = self.page.evaluate(
            f"""{self.PANEL}.model.toJSON().cells.flatMap((cell) => cell.outputs ?? [])
            .filter((output) => output.output_type === "error")"""
        )
        assert not errors, "\n".join(errors[0]["traceback"])

    def save(self):
        """Save, once the outputs have been refreshed after the latest edit."""
        self.page.locator(".frame[data-saving=true]").first.wait_for(state="detached")
        self.page.evaluate(f"{self.PANEL}.context.save()")

    def interrupt(self):
        self.page.evaluate(f"{self.PANEL}.sessionContext.session.kernel.interrupt()")

    def restart(self):
        self.page.evaluate(f"{self.PANEL}.sessionContext.restartKernel()")
        self.wait()

    def restart_from_elsewhere(self):
        """As another page would, which Jupyter does not announce to this one's widgets."""
        kernel = self.page.evaluate(f"{self.PANEL}.sessionContext.session.kernel.id")
        headers = {"Authorization": f"token {self.lab.token}"}
        self.page.request.post(f"{self.lab.url}api/kernels/{kernel}/restart", headers=headers)
        # The server takes a moment to subscribe to the new kernel, and misses what it says first.
        # So the page keeps using the kernel, as its user would, until it hears from it.
        self.page.evaluate(
            f"""() => new Promise((resolve, reject) => {{
                const kernel = {self.PANEL}.sessionContext.session.kernel;
                const asking = setInterval(() => kernel.requestKernelInfo(), 250);
                setTimeout(() => reject(new Error("The new kernel is silent.")), 30000);
                kernel.iopubMessage.connect((_, message) => {{
                    if (message.parent_header.msg_type !== "kernel_info_request") return;
                    resolve(clearInterval(asking));
                }});
            }})"""
        )

    def reopen_without_kernel(self):
        """Close the notebook's tab and open it again, in the same page."""
        self.page.evaluate(f"{self.PANEL}.dispose()")
        file = {"path": f"{self.folder.name}/{self.path.name}", "factory": "Notebook"}
        self.command("docmanager:open", file | {"kernelPreference": {"shouldStart": False}})
        self.ready(kernel=False)

    def shut_down(self):
        self.page.evaluate(f"{self.PANEL}.sessionContext.shutdown()")

    def reload(self, *, kernel=True):
        """Reload the page. Pass `kernel=False` not to wait for a kernel that is busy or gone."""
        self.page.reload()
        self.ready(kernel=kernel)

    def export(self, **options):
        """The saved notebook through nbconvert, opened with no network."""
        from nbconvert import HTMLExporter

        html, _ = HTMLExporter().from_filename(str(self.path))
        return self.lab.pages.offline(html, own=False, **options)


class Lab:
    """A folder of its own on the server."""

    def __init__(self, server, pages):
        self.url, self.token, root, self.env = server
        self.pages = pages
        self.folder = root / f"t{uuid.uuid4().hex[:8]}"
        self.folder.mkdir()

    def visit(self, route, **options):
        page = self.pages.new(**{"width": 1300, "height": 1100} | options)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{self.url}{route}?token={self.token}")
        return page

    def open(self, path, *, app="lab", kernel=True, **options):
        """Open a notebook file in JupyterLab, or with `app="notebook"` in Notebook 7."""
        prefix = f"lab/workspaces/w{uuid.uuid4().hex[:8]}/tree" if app == "lab" else "notebooks"
        page = self.visit(f"{prefix}/{self.folder.name}/{path.name}", **options)
        return Notebook(self, page, path).ready(kernel=kernel)

    def write(self, cells, name="test.ipynb"):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)
        return self.folder / name

    def notebook(self, cells, **options):
        return self.open(self.write(cells), **options)

    def end_kernels(self):
        request = self.pages.new().request
        headers = {"Authorization": f"token {self.token}"}
        for session in request.get(f"{self.url}api/sessions", headers=headers).json():
            request.delete(f"{self.url}api/sessions/{session['id']}", headers=headers)


@pytest.fixture
def lab(jupyter_server, pages):
    lab = Lab(jupyter_server, pages)
    yield lab
    lab.end_kernels()
