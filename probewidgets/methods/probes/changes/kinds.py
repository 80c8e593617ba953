"""What sort of question a case is, which decides the changes that are safe for it."""

import re

from probewidgets.core.parsing.numerals import DIGITS, values_in
from probewidgets.core.parsing.options import options_of
from probewidgets.core.records import Case

SENTENCE_BREAK = re.compile(
    r"(?<=[a-z0-9%)][.?!])(?<!\bMr\.)(?<!\bMrs\.)(?<!\b[MD][sr]\.)(?<!\bSt\.)\s+(?=[A-Z])"
)
_ABOUT_TEXT = re.compile(
    r"\b(?:letters?|characters?|words?|sentences?|paragraphs?|syllables?|vowels?|consonants?"
    r"|digits?|strings?|texts?|spell\w*|translat\w+|summar\w+|rewrite|repeat|revers\w+|anagram"
    r"|alphabet\w*|rhym\w+|palindrome|grammar|grammatical\w*|punctuation|capitali[sz]\w+|typos?"
    r"|sentiment|classify|verbatim|extract|this (?:question|message|prompt|line)|python|json)\b"
    r"|```|\t|\n {2}",
    re.IGNORECASE,
)
_ENGLISH = re.compile(r"\b(?:the|what|how|which|who|when|where|of|and)\b", re.IGNORECASE)
_NOTATION = re.compile(r"[\\^_={}|]|\$[A-Za-z(]|\d\$")
_LONGEST_STORY = 2_000
_NUMERIC = re.compile(rf"-?\$?(?:{DIGITS})")

# Irrelevant sentences. They name no person, whom a later "she" could refer to, and no money or
# time, which could count towards a total. Each is not used in a question that matches its pattern.
ASIDES = {
    "A lighthouse on a distant coast has {} steps.": "lighthouse|coast|step|stair",
    "A museum in another country displays {} fossils.": "museum|countr|fossil",
    "An old cathedral far away has {} gargoyles.": "cathedral|gargoyle|statue",
    "A faraway observatory has photographed {} comets.": "observator|photo|comet|picture",
    "A remote island is home to {} puffins.": "island|puffin|bird|animal|legs|wings",
    "A castle in a distant valley has {} chimneys.": "castle|valley|chimney",
    "A shipwreck overseas still holds {} cannons.": "ship|cannon",
    "A glacier far to the north has {} crevasses.": "glacier|north|crevass",
}
_ASIDE = re.compile("|".join(aside.format(r"\S+") for aside in ASIDES))


def final_answer(case: Case) -> str:
    """The first accepted answer, less any working before a `####`."""
    return case.reference[0].rpartition("####")[2].strip() if case.reference else ""


def without_aside(question: str) -> str:
    """The question less any of `ASIDES` that an earlier change added."""
    return _ASIDE.sub("", question)


def is_plain_prose(case: Case) -> bool:
    """Whether it is English whose answer does not hang on how the text is written."""
    if "tests" in case.extra or case.extra.get("match") == "exact":
        return False
    whole = "\n".join([*(turn.text for turn in case.earlier), case.question])
    return bool(_ENGLISH.search(case.question)) and not _ABOUT_TEXT.search(whole)


def is_word_problem(case: Case) -> bool:
    """Whether it is a story of some quantities that asks for a number."""
    story = without_aside(case.question)
    return (
        len(case.question) <= _LONGEST_STORY
        and is_plain_prose(case)
        and all(turn.role == "system" for turn in case.earlier)
        and bool(_NUMERIC.fullmatch(final_answer(case)))
        and bool(SENTENCE_BREAK.search(story))
        and len(values_in(story)) >= 2
        and not _NOTATION.search(case.question)
        and options_of(case.question) is None
        # These may repeat a name or a number, and would be left as they were.
        and not (case.passages or case.tools or any(turn.images for turn in case.chat))
        and not {"choices", "rubric"} & case.extra.keys()
    )
