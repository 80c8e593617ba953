"""Logs often hold a failed call's message where the response should be."""

import re

from probewidgets.core.records import Case

MAX_MESSAGE = 500
NOTE = "The response is the message of a failed call, not an answer."

_FAULT = (
    r"(?:too many requests|rate.?limit (?:exceeded|reached|error)|internal server error"
    r"|bad gateway|service (?:temporarily )?unavailable|gateway time.?out|quota exceeded"
    r"|(?:request|read|connection) (?:timed out|timeout)|(?:invalid|incorrect) api key"
    r"|connection (?:error|refused|reset(?: by peer)?|aborted))"
)
_LABEL = r"\[?(?:(?:api|http|server) ?)?(?:error|exception)(?: code)?\]?[: -]{1,3}"
_STATUS = r"(?:40[0-489]|413|422|429|50[0234]|529)\b"
_DETAIL = r"(?:[.!]?|[.,]? (?:please )?(?:try again|retry).*|(?::| -| for url| ?[({]).*)"
# A bare "TypeError" or "Error: division by zero" can be a model's answer, so neither is here.
_MESSAGE = re.compile(
    rf"(?:(?:http )?{_STATUS}[: -]{{1,3}})?{_FAULT}{_DETAIL}"
    rf"|{_LABEL}(?:http )?{_STATUS}"
    rf"(?:{_DETAIL}| (?:unauthorized|forbidden|bad request|not found).*)"
    rf"|{_LABEL}.{{0,60}}\b{_FAULT}.*"
    r"|(?:error: )?(?:(?:openai|anthropic|litellm|httpx|requests|urllib3|botocore|google)\."
    r"[\w.]{0,60}(?:error|exception|timeout|exhausted)"
    r"|(?:RateLimit|API(?:Connection|Timeout|Status)?|InternalServer|Overloaded)Error)(?:[:(].*)?",
    re.I,
)
_ABOUT_ERRORS = re.compile(
    r"error|exception|traceback|\btime[ds]?[ -]?out|\brate.?limit|\b(?:status|response) code"
    r"|\bhttp\b(?!:)|\bapi\b|\bserver\b",
    re.I,
)


def is_failed_call(case: Case, text: str) -> bool:
    """Whether the whole response is such a message, and could not be meant as an answer."""
    if len(text) > MAX_MESSAGE or not _MESSAGE.fullmatch(text):
        return False
    return not _ABOUT_ERRORS.search(case.question) and not any(
        _MESSAGE.fullmatch(answer)
        or re.search(rf"(?<!\w){re.escape(answer)}(?!\w)", text, re.I) is not None
        for answer in map(str.strip, case.reference)
        if 0 < len(answer) <= MAX_MESSAGE
    )
