"""A view as HTML that needs no kernel and no network: static summary, data and component."""

import base64
import gzip
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from probewidgets.core.records import Json
from probewidgets.core.results import Result
from probewidgets.errors import InputError, ProbeError
from probewidgets.views.view import Options, View, encode, view_of

# The data is base64, so no text of a user or a model can end the script. The "ignore" classes
# stop Jupyter from typesetting the text between two dollar signs.
_OUTPUT = Markup(
    '<div class="probewidgets" data-view="{name}" data-key="{key}">'
    '<div class="probewidgets-summary tex2jax_ignore mathjax_ignore">'
    "<h2>{title}</h2>{hint}{summary}</div>"
    "<script>(()=>{{{bundle}\nprobewidgetsView.default.embed("
    '"{key}",{version},"{packed}",{in_notebook})}})()</script></div>'
)
_TRUST_HINT = Markup(
    "<p><em>This is a summary. To explore it, trust this notebook (in Jupyter, run Trust Notebook "
    "from the command palette), or run its cells.</em></p>"
)
_BENEATH = Markup('<div class="probewidgets-beneath">{}</div>')
_PAGE = Markup(
    '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
    '<meta name="color-scheme" content="light dark"></head><body><main>{body}</main></body></html>'
)


def bundle(name: str) -> str:
    """The script of a view's component. It defines `probewidgetsView`."""
    path = files("probewidgets.widgets") / "static" / f"{name}.js"
    if not path.is_file():
        raise ProbeError(
            f"The script of the {name} view is missing. In a checkout, run `npm run build` in js/; "
            "otherwise install probewidgets again."
        )
    return path.read_text(encoding="utf-8")


def require_view(result: object) -> View[Any]:
    """The view of a result, or an error that says what has one."""
    if (view := view_of(result)) is None:
        raise InputError(
            f"A {type(result).__name__} has no view. Pass what a study's verb returned, "
            "such as study.evaluate() or study.failure_modes()."
        )
    return view


@dataclass(frozen=True)
class Snapshot:
    """A result's view-model at one moment."""

    view: View[Any]
    data: Json
    texts: bool

    @classmethod
    def of(cls, result: Result, options: Options) -> "Snapshot":
        view = require_view(result)
        return cls(view, view.model(result, options), options.texts)

    @cached_property
    def packed(self) -> bytes:
        """What the component is given. Equal view-models give equal bytes."""
        packet = {"title": self.view.title, "texts": self.texts, "data": self.data}
        return gzip.compress(encode(packet), compresslevel=4, mtime=0)

    def html(self, key: str | None = None, version: int = 0) -> Markup:
        """For a notebook, given the key of the widget that makes it live. Otherwise for a page."""
        return _OUTPUT.format(
            name=self.view.name,
            title=self.view.title,
            hint=_TRUST_HINT if key else "",
            in_notebook="true" if key else "false",
            summary=self.view.summary(self.data),
            bundle=Markup(bundle(self.view.name)),
            key=key or uuid.uuid4().hex,
            version=version,
            packed=base64.b64encode(self.packed).decode(),
        )


def join_beneath(outputs: Iterable[Markup]) -> Markup:
    """The outputs that follow a view because its buttons started them."""
    return Markup().join(map(_BENEATH.format, outputs))


def page(title: str, body: Markup) -> str:
    """A bare page around some outputs."""
    return str(_PAGE.format(title=title, body=body))


def standalone(result: Result, *, texts: bool = True) -> str:
    """One result as a page of its own."""
    snapshot = Snapshot.of(result, Options(texts=texts))
    return page(snapshot.view.title, snapshot.html())
