"""Make tests/readers/fixtures/applications again, by running each tool on our own questions.

    python -m scripts.make_application_fixtures [harness] [agent] [spans] [deepeval] [table]

It needs lm-eval, inspect-ai, deepeval, openai, opentelemetry-sdk, its OTLP encoder, OpenInference's
and OpenTelemetry's instrumentations of openai, and promptfoo. All run on this machine alone.
"""

import base64
import io
import json
import os
import shutil
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import PIL.Image

from scripts.make_log_fixtures import FIXTURES, run

PASSAGE = "The Varn ferry leaves at nine.\n\nIt does not sail in winter, when the sound freezes."
TASKS = {
    "passages": (
        {"output_type": "multiple_choice", "doc_to_choice": ["no", "yes"], "num_fewshot": 1},
        "{{passage}}\nQuestion: {{question}}?\nAnswer:",
        [
            {"passage": PASSAGE, "question": "does it sail in winter", "label": 0},
            {"passage": "Moss grows in shade.", "question": "does moss like shade", "label": 1},
        ],
    ),
    "options": (
        {"output_type": "generate_until", "num_fewshot": 1},
        "Question: {{Question}}\nChoices:\n(A) {{choices[0]}}\n(B) {{choices[1]}}\nAnswer:",
        [
            {"Question": "Which is a gas?", "choices": ["neon", "tin"], "label": "(A)"},
            {"Question": "Which is a metal?", "choices": ["neon", "tin"], "label": "(B)"},
        ],
    ),
    "numbers": (
        {"output_type": "multiple_choice", "doc_to_choice": "choices"},
        "Q: {{question}}",
        [
            {"question": f"{n} plus 0?", "choices": ["2", "3", "1", "0"], "label": str(n)}
            for n in (2, 3, 1, 0)
        ],
    ),
}
AGENT = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import tool

@tool
def timetable():
    async def execute(port: str):
        '''Look up a departure.

        Args:
            port: Where from.
        '''
        return "09:00"
    return execute

@scorer(metrics=[accuracy()])
def some():
    async def score(state, target):
        if state.sample_id == "skipped":
            return Score.unscored()
        return Score(value="C" if target.text in state.output.completion else "I")
    return score

@task
def agent():
    shown = [ContentImage(image="red.png"), ContentText(text="When does this boat go?")]
    samples = [
        Sample("When is the ferry?", target="nine", id="tool"),
        Sample([ChatMessageUser(content=shown)], target="nine", id="image"),
        Sample("When does it return?", target="five", id="skipped"),
        Sample("A very long riddle", target="7", id="overflow"),
    ]
    steps = [system_message("You sell tickets."), use_tools(timetable()), generate()]
    return Task(samples, solver=steps, scorer=some())
"""
SPANS = """
import json, sys
import openai
from google.protobuf.json_format import MessageToDict
from openinference.instrumentation.openai import OpenAIInstrumentor as OpenInference
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor as OpenTelemetry
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

name, url = sys.argv[1:]
provider, kept = TracerProvider(), InMemorySpanExporter()
provider.add_span_processor(SimpleSpanProcessor(kept))
(OpenInference if name == "openinference" else OpenTelemetry)().instrument(tracer_provider=provider)
span = provider.get_tracer("shop").start_as_current_span
ask = openai.OpenAI(base_url=url).chat.completions.create
question, passage = "When is the ferry?", "It leaves at nine."
turns = [{"role": "system", "content": "You sell tickets."}, {"role": "user", "content": question}]
tools = [{"type": "function", "function": {"name": "timetable", "parameters": {"type": "object"}}}]
with span("agent"):
    call = ask(model="toy", messages=turns, tools=tools).choices[0].message.to_dict()
    result = {"role": "tool", "tool_call_id": "c1", "content": "09:00"}
    ask(model="toy", messages=[*turns, call, result], tools=tools)
found = {
    "openinference": {
        "input.value": "What time?",
        "retrieval.documents.0.document.content": passage,
    },
    "opentelemetry": {
        "gen_ai.retrieval.query.text": "What time?",
        "gen_ai.retrieval.documents": json.dumps([{"id": "1", "content": passage}]),
    },
}
with span("answer"):
    with span("retrieve", attributes=found[name]):
        pass
    ask(model="toy", messages=[{"role": "user", "content": f"{passage} So: What time?"}])
spans = kept.get_finished_spans()
with open(f"out/{name}.json", "w") as file:
    if name == "openinference":
        file.writelines(each.to_json() + "\\n" for each in spans)
    else:
        json.dump(MessageToDict(encode_spans(spans)), file)
"""
DEEPEVAL = """
from deepeval.dataset import EvaluationDataset, Golden
from deepeval.test_case import ToolCall

call = {"name": "timetable", "input_parameters": {"port": "Varn"}}
golden = Golden(
    input="When is the ferry?", actual_output="At nine.", expected_output="nine",
    retrieval_context=["It leaves at nine.", "Not in winter."], context=["Nine sharp."],
    tools_called=[ToolCall(**call, output="09:00")], expected_tools=[ToolCall(**call)],
)
for kind in ("json", "jsonl", "csv"):
    EvaluationDataset([golden]).save_as(kind, "out", "deepeval")
"""


class Scripted(BaseHTTPRequestHandler):
    """Calls a tool once if it is offered one, and finds a riddle too long."""

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message: dict[str, object] = {"role": "assistant", "content": "At nine."}
        if asked.get("tools") and asked["messages"][-1]["role"] == "user":
            function = {"name": "timetable", "arguments": '{"port": "Varn"}'}
            calls = [{"id": "c1", "type": "function", "function": function}]
            message |= {"content": None, "tool_calls": calls}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        reply = {"id": "1", "object": "chat.completion", "created": 0, "model": "toy"}
        error = {"error": {"message": "Too many tokens.", "code": "context_length_exceeded"}}
        refused = "riddle" in str(asked)
        self.send_response(400 if refused else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(error if refused else reply | {"choices": [choice]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def harness(_: str) -> None:
    for name, (settings, template, documents) in TASKS.items():
        Path(f"{name}.jsonl").write_text("".join(json.dumps(d) + "\n" for d in documents))
        data = {"dataset_path": "json", "dataset_kwargs": {"data_files": {"test": f"{name}.jsonl"}}}
        fields = {"task": name, "test_split": "test", "doc_to_text": template}
        Path(f"{name}.yaml").write_text(
            json.dumps(data | fields | settings | {"doc_to_target": "label"})
        )
    tasks = ",".join(TASKS)
    run(f"lm_eval --include_path . --log_samples --output_path log --model dummy --tasks {tasks}")
    for file in Path("log").rglob("samples_*"):
        shutil.copy(file, f"out/{file.name.split('_')[1]}.jsonl")


def agent(url: str) -> None:
    PIL.Image.new("RGB", (4, 4), "red").save(picture := io.BytesIO(), "PNG")
    address = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
    Path("tasks.py").write_text(AGENT.replace("red.png", address))
    run(
        f"inspect eval tasks.py --model openai-api/openai/toy --model-base-url {url} --display none"
    )
    shutil.copy(next(Path("logs").glob("*.eval")), "out/agent.eval")


def spans(url: str) -> None:
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY"
    Path("shop.py").write_text(SPANS)
    for name in ("openinference", "opentelemetry"):
        run(f"python shop.py {name} {url}")


def deepeval(_: str) -> None:
    os.environ["DEEPEVAL_TELEMETRY_OPT_OUT"] = "1"
    Path("save.py").write_text(DEEPEVAL)
    run("python save.py")


def table(url: str) -> None:
    asked = {"When is the ferry?": "nine", "When does it return?": "five", "A riddle?": "7"}
    config = {
        "prompts": ["Answer: {{question}}"],
        "providers": [{"id": "openai:chat:toy", "config": {"apiBaseUrl": url}}],
        "tests": [
            {"vars": {"question": question}, "assert": [{"type": "contains", "value": answer}]}
            for question, answer in asked.items()
        ],
    }
    Path("config.json").write_text(json.dumps(config))
    run("promptfoo eval -c config.json -o out/promptfoo.csv --no-cache", passing=(0, 100))


def main() -> None:
    server = HTTPServer(("127.0.0.1", 0), Scripted)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for tool in (harness, agent, spans, deepeval, table):
        if tool.__name__ in (sys.argv[1:] or [tool.__name__]):
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                Path("out").mkdir()
                tool(f"http://127.0.0.1:{server.server_port}/v1")
                shutil.copytree("out", FIXTURES / "applications", dirs_exist_ok=True)


if __name__ == "__main__":
    main()
