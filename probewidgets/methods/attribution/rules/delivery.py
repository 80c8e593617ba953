"""Responses that never deliver an answer: empty, refused, looping or cut off."""

import re
from collections import Counter
from collections.abc import Sequence

from probewidgets.core.parsing.responses import DOES_NOT_KNOW, REFUSAL
from probewidgets.core.records import Attempt
from probewidgets.methods.attribution.rules.symptoms import Span, Symptom, quoted

_UNANSWERABLE = re.compile(
    r"\b(?:not enough|insufficient|without (?:more|additional|further)) "
    r"(?:\w{1,15} )?(?:information|data)"
    r"|\b(?:cannot|can['’]t) be (?:determined|answered|solved)"
    r"|\b(?:impossible|not possible) to (?:determine|answer|solve)"
    r"|\b(?:does not|doesn['’]t) (?:provide|give) (?:enough|sufficient)",
    re.IGNORECASE,
)
_STATED = re.compile(
    r"(?i:\banswer\W{0,4}(?:is|:)|\bsolution:|\banswer\W{0,2}\n)\W{0,12}\w|^A: ?\S|####|\\boxed",
    re.MULTILINE,
)
_SENTENCE = re.compile(r"[^\n.!?]+(?:[.!?](?!\s|$)[^\n.!?]*)*")
_NEW_QUESTION = re.compile(r"\n\s{0,4}(?:Q|Question|Problem): ?\S")
_TAIL = 400


def undelivered(attempt: Attempt, response: str) -> Symptom | None:
    """Why the response holds no answer worth comparing with the reference, if it doesn't."""
    status = attempt.verdict.status
    if loop := _loop(response):
        return loop
    if status == "truncated":
        return _cut_off(response)
    if not response.strip() and status != "refused":
        return Symptom("Replies with nothing", "The response is empty.", "Missing Answers")
    stated = _STATED.search(response)
    opening = response[:_TAIL] if not stated and len(response) < 1200 else ""
    refusal = REFUSAL.search(opening)
    if status != "refused" and not refusal and (unknown := DOES_NOT_KNOW.search(opening)):
        feedback = f"It says {quoted(unknown[0])}, and gives no answer."
        return Symptom("Says that it does not know", feedback, "Refusal to Answer", unknown.span())
    if refusal or status == "refused":
        span = refusal.span() if refusal else (0, min(len(response), 80))
        return Symptom("Refuses to answer", "It declines to answer.", "Refusal to Answer", span)
    return None


def evasions(attempt: Attempt, response: str) -> list[Symptom]:
    """Finished responses that avoid the question, or go on past it."""
    found = []
    missing = attempt.verdict.status == "unanswered" or not attempt.verdict.extracted
    if claim := _UNANSWERABLE.search(response, 0 if missing else max(0, len(response) - _TAIL)):
        name = "Claims that the question lacks information"
        found.append(Symptom(name, f"It says {quoted(claim[0])}.", span=claim.span()))
    said = " ".join(response.split())
    if len(said) > 20 and said in " ".join(attempt.case.question.split()):
        feedback = "It only copies text from the question."
        found.append(Symptom("Repeats the question back", feedback, span=(0, len(response))))
    if run_on := _NEW_QUESTION.search(response):
        name = "Runs on into a question of its own"
        span = (run_on.start() + 1, len(response))
        found.append(
            Symptom(name, "It goes on to write a new question.", "Noisy", span, vague=True)
        )
    if attempt.verdict.status == "unanswered":
        name = "Ends without giving an answer"
        found.append(
            Symptom(name, "It states no answer.", "Missing Answers", _last_words(response))
        )
    return found


def mostly_state_answers(passes: Sequence[Attempt]) -> bool:
    """Whether the model's right responses nearly always announce their answer."""
    some = [attempt.response or "" for attempt in passes[:: len(passes) // 300 + 1]]
    return len(some) >= 5 and sum(bool(_STATED.search(text)) for text in some) >= 0.9 * len(some)


def unstated(response: str) -> list[Symptom]:
    """For a model that announces its answers, the symptom of a response that does not."""
    if _STATED.search(response):
        return []
    name = "Ends without its usual statement of the answer"
    feedback = f"It ends at {quoted(response.rstrip()[-40:])}, and announces no answer."
    return [Symptom(name, feedback, span=_last_words(response))]


def _loop(response: str) -> Symptom | None:
    sentences = [(m[0].strip(), m.span()) for m in _SENTENCE.finditer(response) if len(m[0]) > 7]
    counts = Counter(text for text, _ in sentences)
    repeated = sum(len(text) * (count - 1) for text, count in counts.items() if count >= 3)
    if repeated > 0.4 * len(response):
        text, count = counts.most_common(1)[0]
        spans = [span for sentence, span in sentences if sentence == text]
        feedback = f"It says {quoted(text)} {count} times."
        return Symptom(
            "Repeats itself in a loop", feedback, "Duplicate", (spans[1][0], spans[-1][1])
        )
    tail = response.rstrip()[-_TAIL:]
    for period in range(1, min(60, len(tail) // 5)):
        size = max(5 * period, 60)
        if len(tail) >= size + period and tail[-size:] == tail[-size - period : -period]:
            end = len(response.rstrip())
            feedback = f"It ends by repeating {quoted(tail[-period:])}."
            return Symptom("Repeats itself in a loop", feedback, "Duplicate", (end - size, end))
    return None


def _cut_off(response: str) -> Symptom:
    name = "Is cut off before it answers"
    feedback = f"It breaks off at {quoted(response.rstrip()[-40:])}." if response.strip() else ""
    return Symptom(
        name, feedback or "It reached the token limit.", "Truncation", _last_words(response)
    )


def _last_words(response: str) -> Span | None:
    end = len(response.rstrip())
    return (max(response.rfind("\n", 0, end) + 1, end - 40), end) if end else None
