"""A checkpoint's tokenizer and chat template."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import NoReturn

from probewidgets.core.records import Json
from probewidgets.errors import ModelError
from probewidgets.models.machine import model_file, required_file
from probewidgets.models.tokenizing import Tokenizer

_MARK = "\U000f0000"
"""A private-use character. It breaks up special tokens in messages while the template runs."""


class ChatFormat:
    """Turns a chat into the tokens that the model was trained to expect."""

    def __init__(self, source: str, config: Json) -> None:
        from jinja2.sandbox import ImmutableSandboxedEnvironment

        settings = json.loads(required_file(source, "tokenizer_config.json").read_bytes())
        # The template is code from whoever published the model, hence the sandbox.
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        names = {
            name: token["content"] if isinstance(token, dict) else token
            for name, token in settings.items()
            if name.endswith("_token") and isinstance(token, str | dict)
        }
        self._template = jinja.from_string(
            _template_of(source, settings), {"raise_exception": _refuse, **names}
        )
        self._tokenizer = Tokenizer(required_file(source, "tokenizer.json"))
        self.vocabulary = [
            self._tokenizer.token(number) or f"<unused {number}>"
            for number in range(config["vocab_size"])
        ]
        self.ends = _end_tokens(source, config, self._tokenizer.number(names["eos_token"]))
        specials = sorted(self._tokenizer.special_tokens, key=len)[::-1]
        self._special = re.compile(f"({'|'.join(map(re.escape, specials)) or '(?!)'})")

    def encode(self, chat: Sequence[Mapping[str, str]]) -> list[str]:
        """The prompt's tokens. Text that spells a special token stays text, and ends no turn."""
        guarded = [{**turn, "content": self._guard(turn["content"])} for turn in chat]
        text = self._template.render(messages=guarded, add_generation_prompt=True)
        if _MARK not in text:
            return self._tokens(text, plain=False)
        pieces = enumerate(self._special.split(text))
        return [
            token
            for at, piece in pieces
            for token in self._tokens(piece.replace(_MARK, ""), plain=at % 2 == 0)
        ]

    def decode(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(ids)

    def _guard(self, text: str) -> str:
        text = text.encode(errors="replace").decode()
        return self._special.sub(lambda found: found[0][0] + _MARK + found[0][1:], text)

    def _tokens(self, text: str, *, plain: bool) -> list[str]:
        return [self.vocabulary[number] for number in self._tokenizer.encode(text, plain=plain)]


def _template_of(source: str, settings: Json) -> str:
    template = settings.get("chat_template")
    if isinstance(template, list):
        template = {entry["name"]: entry["template"] for entry in template}.get("default")
    if not template and (file := model_file(source, "chat_template.jinja")):
        template = file.read_text("utf-8")
    if not template:
        raise ModelError(
            f"{source} has no chat template, so it is probably a base model. Name its "
            "instruction-tuned version, or wrap it in a function from question to answer."
        )
    return str(template)


def _end_tokens(source: str, config: Json, own: int | None) -> list[int]:
    file = model_file(source, "generation_config.json")
    stated = (json.loads(file.read_bytes()) if file else config).get("eos_token_id")
    ends = {own, *(stated if isinstance(stated, list) else [stated])}
    return sorted(end for end in ends if end is not None)


def _refuse(message: str) -> NoReturn:
    from jinja2 import TemplateError

    raise TemplateError(message)
