"""What a case's answer may depend on, and so what a change must leave alone."""

import json
import re

from probewidgets.core.parsing.options import options_of
from probewidgets.core.records import Case
from probewidgets.methods.probes.changes.data import StudyData
from probewidgets.methods.probes.changes.kinds import final_answer, is_word_problem

_WORKS_ON_TEXT = (
    r"\b(?:translat|spell|misspel|gramma|proofread|punctuat|capitali[sz]|upper.?case|lower.?case"
    r"|typos?\b|verbatim|rewrit|rephras|paraphras|transcri|(?:what|which) language"
    r"|tradu[cizt]|übersetz|ortogra|orthogra|rechtschreib|перев[её]д|перевес|орфограф)"
    r"|翻译|翻訳|번역|拼写|ترجم|अनुवाद"
)
_INSTRUCTION_ON_TEXT = re.compile(_WORKS_ON_TEXT, re.IGNORECASE)
_QUESTION_ON_TEXT = re.compile(
    rf"{_WORKS_ON_TEXT}|\b(?:letters?|characters?|words?|sentences?|syllables?|vowels?|consonants?"
    r"|strings?|repeat|reverse|backwards|anagram|alphabet\w*|rhym\w+|palindrom\w*|summar\w+"
    r"|this (?:question|message|prompt|line|text)|letras?|palabras?|palavras?|lettres?|mots?"
    r"|buchstaben?|wort|wörter|parol[ae]|букв\w*|слов[оа]?)\b|字母|单词|几个字|文字|```|\t|\n {2}",
    re.IGNORECASE,
)
_LABEL_OF_FORM = re.compile(
    r"grammatical|acceptable|formal|typo|spelling|english|french|german|spanish|^(?:en|fr|de|es)$",
    re.IGNORECASE,
)
_LABEL_OF_TONE = re.compile(
    r"greet|hello|thank|bye|small.?talk|chit.?chat|polite|rude|toxic|spam|positive|negative|neutral"
    r"|anger|angry|joy|urgen",
    re.IGNORECASE,
)
_LITERAL = re.compile(
    r"\"[^\"]{1,500}\"|“[^”]{1,500}”|„[^“]{1,500}“|«[^»]{1,500}»|「[^」]{1,500}」|`[^`]{1,500}`"
    r"|(?<!\w)['‘][^'’]{1,500}['’](?!\w)|\$[^$\d\s][^$]{0,500}\$"
    # A number with its unit, a path, an address or a name from code.
    r"|(?<!\S)\S{0,200}(?:\d\S*(?: \w{1,3}\b)?|[_/\\@=^{<#]\S*|\w\.\w\S*)"
)
WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_ASKS = re.compile(r"[?？؟]|^(?:who|what|when|where|which|how|why)\b", re.IGNORECASE)
_STEM = 5
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")


def may_retype(case: Case, data: StudyData) -> bool:
    """Whether the answer hangs on what the question means, and not on how it is written."""
    if "tests" in case.extra or any(map(_LABEL_OF_FORM.search, data.labels)):
        return False
    if _QUESTION_ON_TEXT.search(case.question) or any(
        _INSTRUCTION_ON_TEXT.search(turn.text) for turn in case.earlier
    ):
        return False
    if data.labels or case.reference_calls is not None or not case.reference:
        return True
    # Otherwise a text that asks nothing is material, such as a sentence to translate or correct.
    asks = _ASKS.search(case.question) or is_word_problem(case) or options_of(case.question)
    return bool(asks) and not final_answer(case).endswith(("?", "？", "؟"))


def may_change_tone(case: Case, data: StudyData) -> bool:
    """Whether greetings, capitals and the like also leave the answer alone."""
    return may_retype(case, data) and not any(map(_LABEL_OF_TONE.search, data.labels))


def free_words(case: Case) -> list[re.Match[str]]:
    """The question's words that a change may touch.

    They are not quoted, not part of an option or of a literal such as an address, and not in the
    answer.
    """
    question = case.question
    options = options_of(question)
    end = len(options.before) if options else len(question)
    fixed = {at for literal in _LITERAL.finditer(question) for at in range(*literal.span())}
    answer = {word[:_STEM] for word in WORD.findall(_answer_text(case).casefold())}
    return [
        word
        for word in WORD.finditer(question, 0, end)
        if word.start() not in fixed and word[0].casefold()[:_STEM] not in answer
    ]


def answer_copies_ending(case: Case) -> bool:
    """Whether the answer quotes the question's end, so that text added there could change it."""
    last = case.question.strip()[-12:].casefold()
    return len(last) > 1 and last in _answer_text(case).casefold()


def terms(text: str) -> set[str]:
    """The stems of longer words, and pairs of characters in scripts that have no spaces."""
    found: set[str] = set()
    for word in WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()):
        if _UNSPACED.search(word):
            found.update(word[at : at + 2] for at in range(len(word) - 1))
        elif len(word) > 3:
            found.add(word[:_STEM])
    return found


def _answer_text(case: Case) -> str:
    calls = json.dumps(case.reference_calls, ensure_ascii=False) if case.reference_calls else ""
    return " ".join([*(answer.rpartition("####")[2] for answer in case.reference), calls])
