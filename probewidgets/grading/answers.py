"""Step one of the rules: which value is a response's final answer.

A retraction cuts off what came before it. Then a stated answer counts ("the answer is ..."), or
else the value that the prose stands behind, which `mentions` finds. Where several remain and only
some of them are right, the finding is unsure.
"""

import re
from functools import lru_cache

from probewidgets.core.parsing.prose import bare
from probewidgets.grading.candidates import CHECKS
from probewidgets.grading.findings import CONFLICT, Finding, Kind, Outcome, best
from probewidgets.grading.mentions import HEDGE, answer_in, as_one_value
from probewidgets.grading.stance import BRIEF, RETRACTION, is_claim, says_one_thing, stance
from probewidgets.grading.statements import Statement, stated


def final_answer(text: str, kind: Kind) -> Finding | None:
    """A response's answer, compared with the reference. None if it gives no answer of this kind."""
    reference = kind.target.reference
    # Where the reference has an "answer" field of its own, that field is only a part of the answer.
    statements = [] if reference[0] == "{" and stated(reference) else stated(text)
    if not statements and (plain_answer := as_one_value(kind, text, bare(text))):
        return plain_answer
    since = statements[-1].start if statements else 1
    is_field = statements and statements[-1].is_field  # JSON's other fields retract nothing.
    if cues := [] if is_field else _retractions(text, since):
        return _after_retraction(text, cues, statements, kind)
    return _answer(text, statements, kind)


def _after_retraction(
    text: str, cues: list[re.Match[str]], statements: list[Statement], kind: Kind
) -> Finding | None:
    """The answer after the last cue, if it plainly replaces the one before the first."""
    earlier, later = text[: cues[0].start()], text[cues[-1].end() :].lstrip(" ,.;:!")
    before, after = _answer(earlier, stated(earlier), kind), _answer(later, [], kind)
    is_firm = any(cue["firm"] for cue in cues)
    if not before or (after and after.outcome == before.outcome):
        return after or _answer(text, statements, kind)
    offered = kind.mentions(later)
    is_plain = any(is_claim(later, m, kind.target) for m in offered) or (
        says_one_thing(later, kind.target) and is_firm
    )
    if after and is_plain and (is_firm or len(offered) < 2):
        return after
    if is_firm or (after and (offered or len(later) < BRIEF / 2)):
        outcome = best(f.outcome for f in (before, after) if f)
        return Finding("wrong" if outcome == "wrong" else "unsure", before.answer, CONFLICT)
    return before


@lru_cache(maxsize=2)
def _retractions(text: str, since: int) -> list[re.Match[str]]:
    return list(RETRACTION.finditer(text, since))


def _answer(text: str, statements: list[Statement], kind: Kind) -> Finding | None:
    """The most deliberate statements count, with any that follow them. They must agree."""
    found = [(s, finding) for s in statements if (finding := answer_in(s.text, kind, raw=s.raw))]
    if not found:
        if marked := [s for s in statements if s.is_marked]:
            # A box may hold only a step, with the answer after it.
            rest = text[marked[-1].end :].strip("$\\]) \n")
            after = None if marked[-1].is_field else answer_in(rest, kind)
            outcome: Outcome = "unsure" if after and after.outcome == "correct" else "wrong"
            return Finding(outcome, marked[-1].text) if marked[-1].text else None
        return answer_in(_without_question(text, kind), kind)
    first = min((s for s, _ in found), key=lambda s: s.rank)
    found = [(s, f) for s, f in found if s.start >= first.start]
    if first.is_field:
        found = [(s, f) for s, f in found if s.is_field]
    # After a box, prose such as "the answer is unique" yields only guesses.
    found = [(s, f) for s, f in found if s.rank == first.rank or kind.whole(s.text)]
    last, finding = found[-1]
    if finding.outcome != "correct" and len(found) > 1 and last.is_marked:
        # An answer in several parts often has a box for each.
        together = kind.whole(", ".join(s.text for s, _ in found))
        if together and together.outcome == "correct":
            return together
    is_right = finding.outcome == "correct"
    differing = [s for s, other in found if (other.outcome == "correct") != is_right]
    if differing and not RETRACTION.search(text, differing[-1].start, last.start):
        return Finding("unsure", finding.answer, CONFLICT)
    if not last.is_field and _goes_on_to_another(text[last.end :], finding, last, kind):
        return Finding("unsure", finding.answer, CONFLICT)
    return finding


def _goes_on_to_another(rest: str, finding: Finding, last: Statement, kind: Kind) -> bool:
    """Whether the words right after a statement offer an answer that would change the verdict."""
    rest = CHECKS.split(rest[:200], maxsplit=1)[0]
    if not rest.strip(" .$\n\\])"):
        return False
    # A statement whose value comes late may be only a lead-in, as "Answer: we start from 12" is.
    may_be_lead_in = last.text.find(finding.answer) > 9
    for other in kind.mentions(rest):
        if (other.outcome == "correct") == (finding.outcome == "correct"):
            continue
        is_offered = HEDGE.fullmatch(rest, 0, other.start) or (
            is_claim(rest, other, kind.target)
            and (may_be_lead_in or other.value not in kind.given())
        )
        if is_offered and stance(rest, other, kind.target) == "asserted":
            return True
    return False


def _without_question(text: str, kind: Kind) -> str:
    request = kind.target.request
    if request.endswith("?") and len(request) > 12:
        text = text.replace(kind.target.question, "").replace(request, "")
    return bare(text)
