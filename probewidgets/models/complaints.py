"""What a server's error means: stop, wait, try again, or give up on this one request."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from probewidgets.core.nested import dig
from probewidgets.core.records import Json
from probewidgets.errors import ModelError
from probewidgets.models.model import Setback

TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|too (large|long|many tokens)|at most \d|less than|exceeds"
    r"|maximum (input|allowed|batch)",
    re.IGNORECASE,
)
OUT_OF_TOKENS = re.compile(
    r"could not finish the (message|tool call)|(max_\w{0,30}tokens|output limit) was reached",
    re.IGNORECASE,
)
"""An error that stands for a reply which was cut off at the token limit, and is paid for."""
_SPENT = re.compile(
    r"insufficient[_ ](quota|credit|balance|funds)|credit balance|billing_hard_limit"
    r"|budget_exceeded|(reached|exceeded|hit) .{0,40}(usage|spend|spending) (limit|cap)"
    r"|key limit exceeded|used all available credits",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"invalid_api_key|api[_ ]key[_ ](not valid|invalid)", re.IGNORECASE)
_NEVER_FITS = re.compile(
    r"request too large|too large to process|context (length|size)", re.IGNORECASE
)
_PART = r"(?:image|\bvision|multi-?modal|audio|\btool)"
_NOT_TAKEN = (
    r"(?:not? (?:\w+ )?support|unsupported|only supported|no endpoints found|unknown variant)"
)
_UNFIT = re.compile(
    rf"{_PART}.{{0,60}}{_NOT_TAKEN}|{_NOT_TAKEN}.{{0,60}}{_PART}|not a multimodal"
    r"|required for image input|at most 0 image|enable-auto-tool-choice|tools param requires",
    re.IGNORECASE,
)
_MODERATED = re.compile(r"moderation|flagged|guardrail", re.IGNORECASE)


def complaint_of(body: Json) -> str:
    """An error body as one line, which starts with the parameter at fault if one is named."""
    error = dig(body, "error") or dig(body, "detail") or body
    if isinstance(error, list) and error:
        error = dig(error[0], "error") or error[0]
    if not isinstance(error, dict):
        return " ".join(str(error or "no reason given").split())
    place = error.get("param") or error.get("loc")
    message = error.get("message") or error.get("msg") or json.dumps(error)
    labels = dict.fromkeys(error[k] for k in ("code", "type") if isinstance(error.get(k), str))
    words = (
        place and f"{place}:",
        message,
        dig(error, "metadata", "raw"),
        *map("[{}]".format, labels),
    )
    return " ".join(" ".join(str(word) for word in words if word).split())


def triage(
    status: int, complaint: str, headers: Mapping[str, str], *, who: str, key_hint: str
) -> Setback | ModelError:
    """The error to raise for a status. `complaint` must already be free of secrets."""
    said = f"HTTP {status}: {complaint}"
    wait = retry_after(headers)
    if status == 402 and wait is not None:  # The credit is only tied up by requests in flight.
        return Setback("busy", said, wait=wait)
    if status == 402 or _SPENT.search(complaint):
        return _stop(f"The quota or credit for {who} is spent ({said}). Top it up")
    if status == 401 or _BAD_KEY.search(complaint):
        return _stop(f"{who} does not accept the API key ({said}). {key_hint}")
    if status == 403 and not _MODERATED.search(complaint):
        return _stop(f"{who} denies access ({said}). Check what the key may use")
    if status in (400, 404, 415, 422, 500) and _UNFIT.search(complaint):
        return Setback("unfit", f"The model does not take a part of this case. {said}")
    if status in (404, 405) or 300 <= status < 400:
        return _stop(
            f"{who} is not found ({said}). Check the model's name and the server's address, "
            "which usually ends in /v1"
        )
    # Waiting does not shorten a request, whichever status a server gives for its length.
    if status in (429, 500) and _NEVER_FITS.search(complaint):
        return Setback("rejected", said)
    if status == 429 or (status in (503, 529) and wait is not None):
        return Setback("busy", said, wait=wait)
    if status in (504, 524):  # A gateway gave up waiting, and the model behind it went on.
        return Setback("lost", said, wait=wait)
    if status >= 500 or status in (408, 409):
        return Setback("fault", said, wait=wait)
    return Setback("rejected", said)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait, given as a number or as a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) * unit) > 0:
                return seconds
    with suppress(KeyError, ValueError, TypeError):
        seconds = (
            parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)
        ).total_seconds()
        if seconds > 0:
            return seconds
    return None


def _stop(advice: str) -> ModelError:
    return ModelError(f"{advice}, then run this again. Answers so far are stored.")
