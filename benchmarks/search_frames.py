"""Frames a second of a search tree that grows past 5,000 nodes while it is zoomed, in Chromium.

Every frame redraws the whole tree. The view gets its updates from a real search, through the same
channel as in a notebook. The baselines are an idle page, and the same search with no view.
"""

import argparse
import base64
import json
import shutil
import time

from playwright.sync_api import sync_playwright
from search_strategies import Planted

import probewidgets as pw
from probewidgets.widgets.channel import Channel
from probewidgets.widgets.markup import page as bare_page

NODES, LATENCY = 5000, 0.01
LINK = """
globalThis.probewidgetsModels = new Map([[%s, {
  on(event, listener) { if (event === "msg:custom") globalThis.deliver = listener },
  send() {},
}]]);
globalThis.drawn = 0;
(function frame() {
  const deltaY = Math.sin(drawn++ / 10);
  globalThis.zoomed?.dispatchEvent(new WheelEvent("wheel", { ctrlKey: true, deltaY }));
  requestAnimationFrame(frame);
})();
"""
DELIVER = "([message, text]) => deliver(message, text.map((t) => Uint8Array.fromBase64(t)))"


def grow(job, more, meanwhile):
    """Seconds that the search takes for more answers."""
    began = time.perf_counter()
    job.add_budget(more, again=True)
    while job.state != "done":
        meanwhile()
        time.sleep(0.02)
    return time.perf_counter() - began


def watch(page, job, more):
    channel, outbox = Channel(job.tree, growing=True), []
    channel.send = lambda message, buffers: outbox.append(
        [message, [base64.b64encode(buffer).decode() for buffer in buffers]]
    )
    link = f"<script>{LINK % json.dumps(channel.key)}</script>"
    page.set_content(link + bare_page("Search", channel.snapshot.html(channel.key)))
    canvas = page.locator("canvas").element_handle()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable")

    def reading():
        metrics = {
            m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]
        }
        return page.evaluate("drawn"), time.perf_counter(), metrics["ThreadTime"], channel.version

    def since(before):
        return [now - then for now, then in zip(reading(), before, strict=True)]

    def deliver():
        while outbox:
            page.evaluate(DELIVER, outbox.pop(0))

    before = reading()
    time.sleep(1)
    frames, seconds, *_ = since(before)
    print(f"idle page: {frames / seconds:.0f} frames a second")
    canvas.evaluate("canvas => { globalThis.zoomed = canvas }")
    before = reading()
    took = grow(job, more, deliver)
    frames, seconds, cpu, updates = since(before)
    channel.close()
    print(
        f"growing to {page.locator('[data-figure=answers]').inner_text()} nodes: "
        f"{frames / seconds:.0f} frames and {updates / seconds:.1f} updates a second, "
        f"{1000 * cpu / frames:.1f} ms of the page's CPU a frame (33 ms allows 30 a second)"
    )
    return took


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="grow by 200 in place of 800")
    more = 200 if parser.parse_args().quick else 800
    world, latency = Planted(0), [0.0]

    def model(question):
        time.sleep(latency[0])
        return world.answer(question)

    job = pw.Study(world.tasks, model=model).start_search(budget=NODES - more)
    job.wait()
    latency[0] = LATENCY
    alone = grow(job, more, lambda: None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        watched = watch(browser.new_page(viewport={"width": 1200, "height": 1000}), job, more)
    print(f"the search took {watched / alone:.2f} times as long as with no view")


if __name__ == "__main__":
    main()
