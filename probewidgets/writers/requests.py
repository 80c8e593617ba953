"""A case as a chat completion request, for tools that know nothing of passages or image columns."""

from probewidgets.core.codec import encode_messages
from probewidgets.core.records import Case, Json
from probewidgets.errors import InputError
from probewidgets.models.prompting import conversation


def request_of(case: Case) -> dict[str, Json]:
    """The `messages` that an endpoint is sent, with passages and images, and any `tools`."""
    turns = conversation(case, None, None, add_passages=True)
    for problem in (image.problem for turn in turns for image in turn.images if image.problem):
        raise InputError(
            f"Case {case.id!r} cannot be written whole: {problem}. Mend the image, or pass a "
            "frame of the other cases."
        )
    return {"messages": encode_messages(turns)} | (
        {"tools": list(case.tools)} if case.tools else {}
    )
