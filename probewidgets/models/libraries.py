"""LangChain models and Hugging Face pipelines as functions. Neither library is imported."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from probewidgets.core.records import Json


@dataclass(frozen=True)
class Adapter:
    """How to call an object that the user passed as a model."""

    function: Callable[..., Any]
    name: str
    chat: bool = False
    """Whether the function takes messages."""
    bare_model: bool = True
    """Whether it retrieves nothing itself, so that a case's passages go into the prompt."""
    sees_images: bool = False


def adapter_for(model: Any) -> Adapter | None:
    """None for anything but a LangChain runnable or a Hugging Face pipeline."""
    # The user's own callable object is called, even if it happens to have an `invoke` too.
    if hasattr(type(model), "invoke") and (hasattr(model, "bind_tools") or not callable(model)):
        return _langchain(model)
    if callable(model) and isinstance(getattr(model, "task", None), str):
        return _pipeline(model) if hasattr(model, "tokenizer") else None
    return None


def _langchain(model: Any) -> Adapter:
    names = (getattr(model, field, None) for field in ("model_name", "model", "model_id"))
    name = next((name for name in names if isinstance(name, str)), type(model).__name__)
    if hasattr(model, "bind_tools"):
        return Adapter(partial(_invoke_chat, model), name, chat=True, sees_images=True)
    return Adapter(partial(_invoke, model), name, bare_model=False)


def _invoke_chat(model: Any, messages: Json, tools: Json) -> object:
    return (model.bind_tools(tools) if tools else model).invoke(messages)


def _invoke(chain: Any, question: str) -> object:
    return chain.invoke(question)


def _pipeline(pipeline: Any) -> Adapter:
    name = getattr(getattr(pipeline, "model", None), "name_or_path", None) or pipeline.task
    if pipeline.task == "image-text-to-text":
        return Adapter(partial(_describe, pipeline), name, chat=True, sees_images=True)
    if pipeline.task != "text-generation":
        return Adapter(partial(_predict, pipeline), name)
    chat = bool(getattr(pipeline.tokenizer, "chat_template", None))
    return Adapter(partial(_generate, pipeline), name, chat=chat)


def _generate(pipeline: Any, prompt: Json) -> object:
    return _output(pipeline(prompt, return_full_text=False))


def _describe(pipeline: Any, messages: Json) -> object:
    for turn in messages:
        if isinstance(turn["content"], str):  # Templates of vision models loop over parts.
            turn["content"] = [{"type": "text", "text": turn["content"]}]
    return _output(pipeline(text=messages, return_full_text=False))


def _predict(pipeline: Any, text: str) -> object:
    return _output(pipeline(text))


def _output(result: Json) -> object:
    """The text or label of a pipeline's best result. Anything else is left whole."""
    best = result
    while isinstance(best, list) and best:
        best = best[0]
    keys = ("generated_text", "label", "summary_text", "translation_text")
    return next((best[key] for key in keys if isinstance(best, dict) and key in best), result)
