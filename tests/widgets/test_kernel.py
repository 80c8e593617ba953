"""What a real kernel sends, on whichever ipykernel and ipywidgets are installed."""

import os

import pytest
from jupyter_client.manager import start_new_kernel

from probewidgets.widgets.kernel import ANSWERS_DURING_AWAIT

SETUP = """
import asyncio, sys, time, types
import probewidgets as pw

result = pw.Study([{"id": "a", "question": "A?", "score": 0}]).evaluate()
"""
AWAITING = """
display(result)
for score in (1, 0):
    await asyncio.sleep(0.3)
    result.overrule("a", score)
await asyncio.sleep(0.3)
"""
IN_COLAB = "sys.modules['google.colab'] = types.ModuleType('google.colab')\nresult"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    env = os.environ | {"IPYTHONDIR": str(tmp_path_factory.mktemp("ipython"))}
    manager, client = start_new_kernel(env=env, startup_timeout=120)
    assert client.execute_interactive(SETUP)["content"]["status"] == "ok"
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def run(client, code):
    messages = []
    reply = client.execute_interactive(code, output_hook=messages.append)
    assert reply["content"]["status"] == "ok", reply["content"]
    return messages


def kernel_states(messages):
    sent = [
        m["content"]["data"].get("content", {}) for m in messages if m["msg_type"] == "comm_msg"
    ]
    return [message["kernel"] for message in sent if message.get("type") == "state"]


def test_a_view_is_told_whether_buttons_work_during_await(client):
    states = kernel_states(run(client, AWAITING))
    assert ("awaiting" in states) != ANSWERS_DURING_AWAIT
    while states[-1] != "ready":
        states += kernel_states([client.get_iopub_msg(timeout=60)])


def test_in_colab_a_result_is_one_plain_widget(client):
    outputs = [
        m["content"]["data"] for m in run(client, IN_COLAB) if m["msg_type"] == "display_data"
    ]
    assert [set(data) for data in outputs] == [
        {"application/vnd.jupyter.widget-view+json", "text/plain"}
    ]
    assert outputs[0]["text/plain"].startswith("Evaluation of")
