"""From whatever the user passed as a model to a `Model`."""

from typing import Any, cast

from probewidgets.errors import InputError
from probewidgets.models.embedded import EmbeddedModel
from probewidgets.models.endpoint import Endpoint, provider_of
from probewidgets.models.functions import Function, FunctionModel
from probewidgets.models.libraries import adapter_for
from probewidgets.models.model import Model
from probewidgets.models.served import ServedModel


def resolve(spec: object, name: str | None = None) -> Model:
    """The model for a name, an `Endpoint`, a `Function` or a plain function.

    It calls nothing, downloads nothing and needs no key until the first request.
    """
    if isinstance(spec, Model):
        return spec
    if isinstance(spec, str):
        spec = Endpoint(spec)
    if isinstance(spec, Endpoint):
        return (EmbeddedModel if provider_of(spec) == "local" else ServedModel)(spec, name)
    if isinstance(spec, Function):
        return FunctionModel(spec, name)
    if callable(spec) or adapter_for(spec):
        return FunctionModel(Function(cast(Any, spec)), name)
    raise InputError(
        f"A {type(spec).__name__} cannot serve as a model. Pass a name such as "
        '"ollama/qwen3:4b", an Endpoint, or a function from question to answer.'
    )
