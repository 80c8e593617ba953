import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probewidgets.core.messages import Message
from probewidgets.core.parsing.numerals import values_in
from probewidgets.core.parsing.options import options_of
from probewidgets.core.records import Case, ProbeRequest
from probewidgets.methods.probes.changes import CHANGES, change
from probewidgets.methods.probes.changes.data import StudyData
from probewidgets.tasks import builtin_tasks, draw

STORY = "Maria packs 14 boxes with 25 pears each. Tom then takes 31 pears. How many pears are left?"
WORKING = "She packs 14*25=<<14*25=350>>350 pears.\nThat leaves <<350-31=319>>319.\n#### 319"
PLANETS = "Which planet is the largest?\n(A) Mars\n(B) Jupiter\n(C) Venus\n(D) Earth"
REWRITINGS = [name for name, each in CHANGES.items() if not each.adds_noise]


def case(question, reference="1", **extra):
    return Case("parent", question, (reference,), extra=extra)


def variants(parent, *names, seeds=12):
    allowed = {name: CHANGES[name] for name in names or REWRITINGS}
    requests = [ProbeRequest("micro", (parent,), seed) for seed in range(seeds)]
    proposals = [change(request, allowed, (), StudyData(), judged=False) for request in requests]
    return [proposal.case for proposal in proposals if proposal.case]


@pytest.mark.parametrize(
    "parent",
    [
        case(STORY, WORKING),
        case(STORY, "319", reference_solution=WORKING),
        case(STORY, "319", solution="Packed: 14 x 25 = 350\nLeft: 350 - 31 = 319"),
        case(STORY, "319", solution="14 x 25 = 350\n350 - 31 = 319\n 319"),
    ],
)
def test_any_chain_of_changes_keeps_a_word_problem_right(parent):
    answers = set()
    for probe in variants(parent, seeds=25):
        for _ in range(4):
            story = re.sub(
                r"An? [^.]*(distant|far|country|remote|overseas)[^.]*\.", "", probe.question
            )
            boxes, each, taken = values_in(story)
            answers.add(answer := probe.reference[0].rpartition("#### ")[2])
            assert int(answer) == boxes * each - taken > 0
            assert probe.verification == "verified" and probe.id.startswith("p")
            probe = next(iter(variants(probe, seeds=1)), probe)
    assert len(answers) > 10


@pytest.mark.parametrize(
    ("question", "working"),
    [
        # A step was done in the head, so its result would not follow the new number.
        ("Ann has 15 hats and gives 19 pins away. How many is that?", "<<30+15+19=64>>"),
        # A condition decides which calculation applies.
        ("Pens cost $15, or $13 for at least 20. What do 45 cost?", "<<15+20+13*45=620>>"),
        # The total is stated beside its parts.
        ("Of 50 hats, 21 are red and 29 blue. What is the figure?", "<<50*21*29=30450>>"),
        # The same value has two meanings.
        ("Ann buys 15 hats. They are $15 each. What does she pay?", "<<15*15=225>>"),
        # The 60 may be the minutes of an hour.
        ("A car does 60 miles an hour. How far is that in 1 minute?", "<<60/60=1>>"),
        # The number counts things that the story lists.
        ("Ann has 3 dogs. The first and the other two eat twice. How often?", "<<3*2=6>>"),
        # A calculation is false.
        ("Ann has 15 hats. She buys 19 more. How many has she?", "<<15+19=35>>"),
        # The numbers' order decides which are subtracted.
        ("Ann is 52 and Bo is 31. What is the range of their ages?", "<<52-31=21>>"),
        # A number is left unused, so it may have been compared.
        ("Ann has 15 hats and 40 pegs. She buys 19 hats. How many hang?", "<<15+19=34>>"),
    ],
)
def test_no_new_numbers_where_the_answer_is_in_doubt(question, working):
    answer = working.rpartition("=")[2].rstrip(">")
    assert variants(case(question, answer, solution=working), "new numbers") == []


@pytest.mark.parametrize(
    ("question", "kept", "working"),
    [
        ("Ann has 480 cups. There are 16 cups in a gallon. How many gallons?", "16", "480/16=30"),
        ("A file has 36000 kb. 1 Mb has 1000 kb. How many Mb is that?", "1000", "36000/1000=36"),
        ("Ann pays $35 a day for 14 days. What do these two weeks cost?", "14", "35*14/2*2=490"),
    ],
)
def test_new_numbers_contradict_no_fact(question, kept, working):
    parent = case(question, working.rpartition("=")[2], solution=working)
    probes = variants(parent, "new numbers", seeds=30)
    assert probes and all(f" {kept} " in probe.question for probe in probes)


def test_a_long_result_keeps_every_digit():
    each = 10**35 + 7
    question = f"Ann has 15 jars. A jar holds {each:,} atoms. How many has she?"
    parent = case(question, str(15 * each), solution=f"15*{each}={15 * each}")
    [probe] = variants(parent, "new numbers", seeds=1)
    assert probe.reference == (str(values_in(probe.question)[0] * each),)


def test_whole_things_stay_whole():
    parent = case("Ann has 84 eggs. She puts 14 in a box. How many boxes?", "<<84/14=6>>\n#### 6")
    probes = variants(parent, "new numbers")
    assert probes
    for probe in probes:
        eggs, each = values_in(probe.question)
        assert eggs % each == 0 and probe.reference[0].endswith(f"#### {eggs / each}")


@pytest.mark.parametrize(
    ("reference", "moved"),
    [
        ("B", "ABCD"),
        ("(B)", "(A) (B) (C) (D)".split()),
        ("b", "abcd"),
        ("Jupiter", ["Jupiter"] * 4),
    ],
)
def test_the_reference_follows_its_option_and_keeps_its_form(reference, moved):
    parent = case(PLANETS, reference, choices=["Mars", "Jupiter", "Venus", "Earth"])
    probes = variants(parent, "reordered options")
    assert len({probe.question for probe in probes}) > 5
    for probe in probes:
        texts = options_of(probe.question).texts
        assert probe.reference == (moved[texts.index("Jupiter")],)
        assert probe.extra["choices"] == list(texts)


def test_none_of_the_above_stays_last():
    probes = variants(case(PLANETS + "\n(E) None of the above", "B"), "reordered options")
    assert probes and all(probe.question.endswith("(E) None of the above") for probe in probes)


@pytest.mark.parametrize(
    "parent",
    [
        case(PLANETS + "\n(E) Both A and B", "B"),
        case(PLANETS + "\n(E) All of the above\n(F) Pluto", "B"),
        case(PLANETS + "\nand its moon", "B"),
        case(PLANETS.replace("Venus", "Venus\nand its clouds"), "B"),
        case(PLANETS.replace("is the largest", "is larger than option A"), "B"),
        case("Which vitamin is in limes?\nA. D\nB. C", "B"),
        case(PLANETS, "1"),
        case(PLANETS + "\n(E) The same size as B", "B"),
        case(PLANETS, "B", rubric="It must choose B."),
    ],
)
def test_options_that_depend_on_their_places_stay_put(parent):
    assert variants(parent, "reordered options") == []


@pytest.mark.parametrize(
    "parent",
    [
        case("A: You broke it.\nB: Sorry.\n\nWho spoke first?", "A"),
        case("Say how they feel.\nA: You broke it.\nB: Sorry.", "upset"),
    ],
)
def test_a_dialogue_is_not_taken_for_options(parent):
    assert variants(parent, "reordered options", "relabelled options") == []


def test_names_change_everywhere_and_keep_their_gender():
    question = "Maria has 3 hats. Tom takes 2 of Maria's hats. How many does she have?"
    for probe in variants(case(question), "swapped names"):
        woman, man, again = re.findall(r"(\w+)(?: has| takes|'s)", probe.question)
        assert woman == again != "Maria" and man not in ("Tom", woman)


@pytest.mark.parametrize(
    "question",
    [
        "Henry ruled England for 37 years and had 3 heirs. How many wives had he?",
        "George Washington served 2 terms of 4 years. How old was he at the end?",
        "Sofia has 3 hats and Sofie buys 2 of the hats. How many are left?",
        "Anna has 3 hats and 2 pins. How many letters are in the name of the owner?",
    ],
)
def test_names_that_matter_are_kept(question):
    assert variants(case(question), "swapped names") == []


def test_respelling_keeps_every_value():
    question = "Ann has twenty 5 dollar bills, 12 coins and $1500 in gold. What is 10% of it all?"
    probes = variants(case(question), "respelled numbers", seeds=40)
    assert len({probe.question for probe in probes}) >= 4
    for probe in probes:
        assert values_in(probe.question) == values_in(question) and "twenty 5" in probe.question


def test_an_aside_never_comes_between_a_pronoun_and_its_noun():
    question = "A crate holds 3 rows of 4 jars. How many jars does it hold?"
    probes = variants(case(question), "irrelevant sentence")
    assert probes and all(probe.question.endswith(question) for probe in probes)


def test_an_aside_never_gives_a_pointing_word_something_to_point_at():
    question = "It holds 3 rows of 4 jars. How many jars does it hold?"
    assert variants(case(question, "12"), "irrelevant sentence") == []


def test_only_a_word_problem_gets_an_aside():
    faq = case("How do I reset the router?", "Hold the button")
    assert variants(faq, "irrelevant sentence") == []


def test_a_bullet_never_reads_as_a_minus_sign():
    probes = variants(
        case("20 degrees is the start. It rises by 5. What is the end?"), "new layout"
    )
    assert probes and not any("- 20" in probe.question for probe in probes)


def test_a_bare_question_of_fact_keeps_its_own_words():
    probes = variants(case("who painted the night watch", "Rembrandt"))
    assert len(probes) == 12
    assert all(probe.question.endswith("who painted the night watch") for probe in probes)


@pytest.mark.parametrize(
    "parent",
    [
        case("How many words are in this question?"),
        case("The plot was thin and the acting worse.", "negative"),
        case("What is the sum of 2 and 3?", "5", match="exact"),
        case("Wie viele Beine haben 3 Hunde?", "12"),
        Case(
            "p",
            "Where is the station?",
            ("Gare",),
            (Message("system", "Translate to French."), Message("user")),
        ),
        Case("p", STORY, ("319",), verification="disputed"),
        Case("p", STORY),
    ],
)
def test_cases_that_allow_no_change(parent):
    assert variants(parent) == []


def test_questions_about_their_own_text_are_left_alone():
    names = ("letter_count", "reversal", "word_position", "letter_case", "repetition")
    cases = draw([task for task in builtin_tasks() if task.name in names], 10, seed=0)
    assert [probe for parent in cases for probe in variants(parent, *CHANGES, seeds=1)] == []


PIECES = "Tom |has |the |3|0|,000|.| How |?|\n|(A) |(B) |$|%".split("|")
PIECES += "<<|>>|=|*|/|(|)|####|ſix|٣|-| twenty".split("|")


@given(*[st.lists(st.sampled_from(PIECES), max_size=30).map("".join)] * 2, st.integers())
def test_any_text_gives_a_new_question_or_a_reason(question, working, seed):
    parent = case(question, "3", solution=working)
    proposal = change(
        ProbeRequest("micro", (parent,), seed), CHANGES, (), StudyData(), judged=False
    )
    assert proposal.rejected or proposal.case.question != question
