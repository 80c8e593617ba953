"""Make tests/readers/fixtures again, by running each tool on our own questions.

    python scripts/make_log_fixtures.py [lm_eval] [inspect] [promptfoo] [lighteval]

The tools must be on PATH. They run against scripted or dummy models, on this machine alone.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "tests/readers/fixtures"
QUIET = {
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "OPENAI_API_KEY": "unused",
}
SUMS = {
    "A tray holds 6 buns. How many are on 3 trays?": ("18", "3 times 6. Total: 18"),
    "Mina has 40 stamps and loses 15. How many remain?": ("25", "She has 25"),
    "What is half of 90?": ("45", "Halving it. Total: 40"),
    "How many legs do 5 ants have?": ("30", "Six each. Total: 30"),
}
CHOICES = [
    {"question": "Which is a fruit?", "choices": ["granite", "pear", "copper wire"], "label": 1},
    {"question": "Which can fly?", "choices": ["a swift", "an eel", "a mole"], "label": 0},
    {"question": "Which is coldest?", "choices": ["tea", "soup", "a block of ice"], "label": 2},
    {"question": "Which is a colour?", "choices": ["ochre", "oboe", "otter"], "label": 0},
]

LM_EVAL_SUMS = """
task: sums
dataset_path: json
dataset_kwargs: {data_files: {test: sums.jsonl}}
test_split: test
output_type: generate_until
doc_to_text: "Q: {{question}}"
doc_to_target: "{{answer}}"
metric_list: [{metric: exact_match, aggregation: mean, higher_is_better: true}]
filter_list:
  - name: strict
    filter: [{function: regex, regex_pattern: "Total: ([0-9]+)"}, {function: take_first}]
  - name: loose
    filter: [{function: regex, regex_pattern: "([0-9]+)$"}, {function: take_first}]
"""
LM_EVAL_PICKS = """
task: picks
dataset_path: json
dataset_kwargs: {data_files: {test: picks.jsonl}}
test_split: test
output_type: multiple_choice
doc_to_text: "Q: {{question}}"
doc_to_choice: choices
doc_to_target: label
metric_list: [{metric: acc}, {metric: acc_norm}]
"""
INSPECT = """
from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import Score, accuracy, choice, match, scorer
from inspect_ai.solver import generate, multiple_choice

@scorer(metrics=[accuracy()])
def working():
    async def score(state, target):
        return Score(value="C" if "Total" in state.output.completion else "P")
    return score

@task
def sums():
    data = json_dataset("sums.jsonl", FieldSpec(input="question", target="answer"))
    return Task(data, solver=generate(), scorer=[match(numeric=True), working()], epochs=2)

@task
def picks():
    data = json_dataset("picks.jsonl", FieldSpec(input="question", target="letter"))
    return Task(data, solver=multiple_choice(), scorer=choice())
"""
LIGHTEVAL = """
from lighteval.metrics.metrics import Metrics
from lighteval.tasks.lighteval_task import LightevalTaskConfig
from lighteval.tasks.requests import Doc

def pick(line, task_name=None):
    return Doc(line["question"], line["choices"], line["label"], task_name=task_name)

TASKS_TABLE = [LightevalTaskConfig(
    name="picks", prompt_function=pick, hf_repo="picks", hf_subset="default",
    hf_avail_splits=["test"], evaluation_splits=["test"], metrics=[Metrics.loglikelihood_acc],
)]
"""
LIGHTEVAL_RUN = """
from lighteval.logging.evaluation_tracker import EvaluationTracker
from lighteval.models.dummy.dummy_model import DummyModelConfig
from lighteval.pipeline import ParallelismManager, Pipeline, PipelineParameters
from lighteval.tasks.registry import Registry

# Some of its own tasks download files when they are imported, and none is needed here.
Registry._load_from_files = Registry._load_from_subdirs = staticmethod(lambda *_: {})
settings = PipelineParameters(ParallelismManager.NONE, custom_tasks_directory="tasks.py")
tracker = EvaluationTracker("out", save_details=True)
run = Pipeline("picks|0", settings, tracker, DummyModelConfig(model_name="toy/dummy"))
run.evaluate()
run.save_and_push_results()
"""


class Scripted(BaseHTTPRequestHandler):
    """Answers the sums from the script, refuses a riddle with a 400, and otherwise picks A."""

    def do_POST(self) -> None:
        asked = self.rfile.read(int(self.headers["Content-Length"])).decode()
        text = next((said for sum_, (_, said) in SUMS.items() if sum_ in asked), "ANSWER: A")
        message = {"role": "assistant", "content": text}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        body = {"id": "1", "object": "chat.completion", "created": 0, "model": "toy"}
        refused = "riddle" in asked
        self.send_response(400 if refused else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        reply = {"error": {"message": "No."}} if refused else body | {"choices": [choice]}
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: object) -> None:
        pass


def run(command: str, *, passing: tuple[int, ...] = (0,)) -> None:
    if subprocess.run(command.split(), env=os.environ | QUIET).returncode not in passing:
        sys.exit(f"Failed: {command}")


def lm_eval(url: str) -> None:
    Path("sums.yaml").write_text(LM_EVAL_SUMS)
    Path("picks.yaml").write_text(LM_EVAL_PICKS)
    common = "lm_eval --include_path . --log_samples --output_path out --tasks"
    served = f"model=toy/chat,base_url={url}/chat/completions"
    run(f"{common} sums --model local-chat-completions --model_args {served} --apply_chat_template")
    run(f"{common} picks --model dummy --model_args model=toy/dummy")


def inspect(url: str) -> None:
    Path("tasks.py").write_text(INSPECT)
    common = f"--model openai-api/openai/toy --model-base-url {url} --log-dir out --display none"
    run(f"inspect eval tasks.py@sums {common}")
    run(f"inspect eval tasks.py@picks {common} --log-format json")


def promptfoo(url: str) -> None:
    asked = {question: answer for question, (answer, _) in SUMS.items()} | {"A riddle?": "7"}
    config = {
        "prompts": ["{{question}}"],
        "providers": [{"id": "openai:chat:toy", "config": {"apiBaseUrl": url}}],
        "tests": [
            {"vars": {"question": question}, "assert": [{"type": "contains", "value": answer}]}
            for question, answer in asked.items()
        ],
    }
    Path("config.json").write_text(json.dumps(config))
    Path("out").mkdir()
    run("promptfoo eval -c config.json -o out/results.json --no-cache", passing=(0, 100))


def lighteval(_: str) -> None:
    Path("picks").mkdir()
    shutil.copy("picks.jsonl", "picks/test.jsonl")
    Path("tasks.py").write_text(LIGHTEVAL)
    Path("evaluate_picks.py").write_text(LIGHTEVAL_RUN)
    run("python evaluate_picks.py")
    for file in list(Path("out").rglob("*|*")):  # Windows cannot check out such a name.
        file.rename(file.with_name(file.name.replace("|", "-")))


def main() -> None:
    server = HTTPServer(("127.0.0.1", 0), Scripted)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sums = [{"question": question, "answer": answer} for question, (answer, _) in SUMS.items()]
    picks = [row | {"letter": "ABC"[row["label"]]} for row in CHOICES]
    for tool in (lm_eval, inspect, promptfoo, lighteval):
        if tool.__name__ not in (sys.argv[1:] or [tool.__name__]):
            continue
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            for name, rows in (("sums", sums), ("picks", picks)):
                Path(f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
            tool(f"http://127.0.0.1:{server.server_port}/v1")
            for file in Path("out").rglob("results_*.json"):  # These describe the machine too.
                kept = ("results", "n-samples", "model_name", "config_general", "config")
                results = json.loads(file.read_text())
                file.write_text(json.dumps({k: results[k] for k in kept if k in results}, indent=1))
            for file in Path("out").rglob("*.json"):
                file.write_text(file.read_text().replace(folder, "."))
            shutil.rmtree(FIXTURES / tool.__name__, ignore_errors=True)
            shutil.copytree("out", FIXTURES / tool.__name__)


if __name__ == "__main__":
    main()
