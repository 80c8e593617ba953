"""What functions return, and other libraries' models passed as they are."""

import asyncio
import enum
from concurrent.futures import CancelledError, ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from langchain_core.documents import Document
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import RunnableLambda
from openai.types.chat import ChatCompletion
from openai.types.responses import Response
from pydantic import BaseModel

from probewidgets.core.messages import Message, ToolCall
from probewidgets.core.records import Case, Reply
from probewidgets.models import Function, resolve
from tests.models.asking import ask, put
from tests.models.cases import CALL, TOOL, WHOLE
from tests.models.scripted import completion


class Mood(enum.Enum):
    GOOD = "good"


class Review(BaseModel):
    mood: Mood
    content: str


FIND = Message("assistant", "", (ToolCall("find", '{"n": 7}', "c1"),))
TRACE = (FIND, Message("tool", "found", tool_call_id="c1"), Message("assistant", "4"))
TURNS = [
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "content": "found", "tool_call_id": "c1"},
    {"role": "assistant", "content": "4"},
]
LANGCHAIN_TURNS = [
    AIMessage("", tool_calls=[{"name": "find", "args": {"n": 7}, "id": "c1"}]),
    ToolMessage("found", tool_call_id="c1"),
    AIMessage("4"),
]
CUT_OFF = ChatCompletion(**completion("4", finish="length").body)
OUTPUT = [{"type": "message", "content": [{"type": "output_text", "text": "4"}]}]
BLOCKS = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "4"}]
RETURNS = {
    "a completion": (CUT_OFF, Reply("4", truncated=True, input_tokens=10, output_tokens=5)),
    "its message": (CUT_OFF.choices[0].message, Reply("4")),
    "the Responses API's": (Response.construct(object="response", output=OUTPUT), Reply("4")),
    "Anthropic's message": (
        {"type": "message", "role": "assistant", "content": BLOCKS, "stop_reason": "end_turn"},
        Reply("4", "hm"),
    ),
    "LangChain's message": (
        AIMessage(BLOCKS, response_metadata={"stop_reason": "max_tokens"}),
        Reply("4", "hm", truncated=True),
    ),
    "LangChain's call": (LANGCHAIN_TURNS[0], Reply(trace=(FIND,))),
    "a pydantic object": (
        Review(mood="good", content="x"),
        Reply('{"mood": "good", "content": "x"}'),
    ),
    "a trace": (TURNS, Reply("4", trace=TRACE)),
    "a LangGraph state": (
        {"messages": [SystemMessage("Mine."), HumanMessage("a"), *LANGCHAIN_TURNS]},
        Reply("4", trace=TRACE),
    ),
    "passages": ({"answer": 4, "contexts": ["p", Document("q")]}, Reply("4", passages=("p", "q"))),
    "all three": (
        {"response": "4", "trace": TURNS[:2], "contexts": []},
        Reply("4", trace=TRACE, passages=()),
    ),
    "an answer in JSON": ({"answer": 4, "why": "so"}, Reply('{"answer": 4, "why": "so"}')),
    "an answer about an error": ({"error": "KeyError"}, Reply('{"error": "KeyError"}')),
    "a list": (("a", ["b"]), Reply('["a", ["b"]]')),
    "a cast list": (
        [{"role": "Hamlet", "content": 1}],
        Reply('[{"role": "Hamlet", "content": 1}]'),
    ),
}


@pytest.mark.parametrize("kind", RETURNS)
def test_a_returned_value_is_read_and_replayed(runner, kind):
    value, expected = RETURNS[kind]
    model = resolve(lambda question: value)
    assert ask(runner, model, ["a"]) == ask(runner, model, ["a"], offline=True) == [expected]


@pytest.mark.parametrize(
    "value",
    [
        {"error": {"code": 429, "message": "Slow down."}},
        {"error": "Request timed out", "response": None},
        float("nan"),
        {"response": None, "contexts": ["p"]},
        [{"role": "user", "content": "a"}],
        completion("half", finish="network_error").body,
    ],
)
def test_a_value_that_is_no_answer_is_an_error(runner, value):
    assert ask(runner, lambda question: value, ["a"])[0].error


@pytest.mark.parametrize("error", [asyncio.CancelledError, CancelledError])
def test_a_cancelled_call_is_an_error_of_its_own_case(runner, error):
    def answer(question):
        if question == "a":
            raise error
        return question

    with ThreadPoolExecutor(1) as pool:
        for model in (answer, Function(answer, name="pooled", executor=pool)):
            cancelled, fine = ask(runner, model, ["a", "b"])
            assert "CancelledError" in cancelled.error and fine.text == "b"


def test_a_langchain_chat_model_gets_the_whole_case(runner):
    seen = {}

    class Chat(GenericFakeChatModel):
        def bind_tools(self, tools):
            return self.bind(tools=tools)

        def _generate(self, messages, **options):
            seen.update(options, messages=messages)
            return super()._generate(messages)

    (reply,) = put(runner, Chat(messages=iter(LANGCHAIN_TURNS)), WHOLE)
    assert (reply.trace, seen["tools"]) == ((FIND,), [TOOL])
    assert [turn.type for turn in seen["messages"]] == ["system", "human", "ai", "tool", "human"]
    image, text = seen["messages"][-1].content
    assert image["type"] == "image_url" and "[2] Second." in text["text"]


def test_a_langchain_chain_gets_the_question(runner):
    assert ask(runner, RunnableLambda(str.upper), ["a"]) == [Reply("A")]


class Pipeline:
    """Answers in the shapes that transformers' pipelines do."""

    def __init__(self, task, chat_template=None):
        self.task, self.tokenizer = task, SimpleNamespace(chat_template=chat_template)

    def __call__(self, prompt, return_full_text=True):
        if self.task == "text-classification":
            return [{"label": "POSITIVE", "score": 0.9}]
        return [{"generated_text": str(prompt) * return_full_text + type(prompt).__name__}]


@pytest.mark.parametrize(
    ("pipeline", "text"),
    [
        (Pipeline("text-generation", "{{ messages }}"), "list"),
        (Pipeline("text-generation"), "str"),
        (Pipeline("text-classification"), "POSITIVE"),
    ],
)
def test_a_pipeline_gives_only_its_new_text_or_label(runner, pipeline, text):
    plain, with_tools = put(runner, pipeline, Case("1", "a"), Case("2", "b", tools=(TOOL,)))
    assert plain == Reply(text) and "tools" in with_tools.error
