import pandas as pd
import pytest
from playwright.sync_api import expect

import probewidgets as pw
from tests.browser.hostile import PAYLOAD
from tests.views.test_transcripts import photo

PARTS = ("system", "earlier", "passage", "tool", "about", "arguments", "result", "said", "address")


@pytest.mark.parametrize(("dark", "width"), [(False, 900), (True, 390)])
def test_every_part_of_a_conversation_is_text_and_nothing_is_fetched(show, axe, dark, width):
    text = {part: f"{PAYLOAD}{part}" for part in PARTS}
    call = {"id": "c", "function": {"name": text["tool"], "arguments": text["arguments"]}}
    row = {
        "messages": [
            {"role": "system", "content": text["system"] * 4},
            {"role": "assistant", "content": text["earlier"]},
            {"role": "user", "content": "Where to?"},
        ],
        "reference": "Oslo",
        "contexts": [text["passage"], "Go to Oslo."],
        "images": [photo(400).url, f"https://example.test/{text['address']}"],
        "tools": [{"type": "function", "function": {"name": "go", "description": text["about"]}}],
        "trace": [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": text["result"]},
            {"role": "assistant", "content": text["said"]},
        ],
        "score": 0,
    }
    # The fixture behind `show` fails the test on any request that leaves the page.
    page = show(pw.Study(pd.DataFrame([row])).evaluate(), dark=dark, width=width)
    page.get_by_role("tab", name="Cases").click()
    page.get_by_role("button", name="Where to?").click()
    expect(page.locator("mark.reference")).to_be_visible()
    expect(page.locator("[data-role=result] pre")).to_be_hidden()
    page.locator(".case details").evaluate_all("all => all.forEach(one => { one.open = true })")
    shown = page.locator(".case").text_content()
    assert [part for part in PARTS if text[part] not in shown] == []
    assert page.locator(".case img").evaluate("image => image.naturalWidth") == 320
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    axe(page)
