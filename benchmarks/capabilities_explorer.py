"""How soon the explorer paints, and how long each gesture holds the page, in Chromium.

The baseline is the same page for a hundredth of the cases. Times are the page's own CPU time,
with the wall time of the first paint beside it.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from capabilities_build import made_up
from playwright.sync_api import sync_playwright

from probewidgets.widgets.markup import standalone

REPEATS = 20
GESTURES = {
    "drill down and up": "root.querySelector(step % 2 ? '.crumbs button' : '.tile').click()",
    "move the slider": "enter('[type=range]', 5 * step)",
    "type a search": "enter('[type=search]', ['a', 'ab', ''][step % 3])",
}
REPEAT = """async (frame) => {
  const root = frame.getRootNode();
  const enter = (selector, value) => {
    root.querySelector(selector).value = value;
    root.querySelector(selector).dispatchEvent(new Event("input"));
  };
  for (let step = 0; step < REPEATS; step++) {
    GESTURE;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  }
}""".replace("REPEATS", str(REPEATS))
PAINTED = """new Promise((done) => {
  const drawn = (element) => element.shadowRoot?.querySelector(".tile");
  const look = () => [...document.querySelectorAll("*")].some(drawn)
    ? setTimeout(() => done(performance.now()))
    : requestAnimationFrame(look);
  requestAnimationFrame(look);
}).then((time) => { globalThis.painted = time })"""


def measure(browser, path: Path) -> None:
    page = browser.new_page(viewport={"width": 1200, "height": 1000})
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable")

    def cpu() -> float:
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    page.add_init_script(PAINTED)
    page.goto(path.as_uri())
    wall = page.wait_for_function("globalThis.painted").json_value() / 1000
    print(f"  first paint: {cpu():.2f} s of CPU, {wall:.2f} s of wall time")
    frame = page.locator(".frame").element_handle()
    for name, gesture in GESTURES.items():
        before = cpu()
        frame.evaluate(REPEAT.replace("GESTURE", gesture))
        print(f"  {name}: {1000 * (cpu() - before) / REPEATS:.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="10,000 cases in place of 100,000")
    large = 10_000 if parser.parse_args().quick else 100_000
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for count in (large // 100, large):
            tree, path = made_up(count).capabilities(), Path(folder) / f"{count}.html"
            began = time.process_time()
            size = path.write_text(standalone(tree), encoding="utf-8")
            taken = time.process_time() - began
            print(
                f"{count:,} cases, {len(tree)} nodes: {size / 1e6:.2f} MB, written in {taken:.2f} s"
            )
            measure(browser, path)


if __name__ == "__main__":
    main()
