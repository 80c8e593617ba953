"""Changes that real users make: what they leave alone, and what a search learns from them."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import probewidgets as pw
from probewidgets.core.messages import Image, Message
from probewidgets.core.records import Case, ProbeRequest
from probewidgets.errors import InputError
from probewidgets.methods.probes.changes import CHANGES, change
from probewidgets.methods.probes.changes.data import StudyData

HABITS = ["typo", "letter case", "punctuation", "greeting", "sign-off", "chat style"]
LABELLED = StudyData(labels=("card_arrival", "refund"))
BRIDGE = "The Velna bridge was opened in 1934."
OTHERS = ["The bees of the valley make a dark honey.", "The Velna bridge was opened again in 1990."]


def variants(parent, *names, data=LABELLED, seeds=20):
    allowed = {name: CHANGES[name] for name in names}
    requests = (ProbeRequest("micro", (parent,), seed) for seed in range(seeds))
    made = (change(request, allowed, (), data, judged=False).case for request in requests)
    return [case for case in made if case]


def tool(name, description):
    return {"type": "function", "function": {"name": name, "description": description}}


@pytest.mark.parametrize("name", HABITS)
def test_what_the_answer_may_depend_on_is_left_alone(name):
    kept = ['"Happy birthday"', "Ann@shop.example", "order_id", "5 mW", "US", "arrival"]
    question = "Would you please check " + ", ".join(kept) + " for the parcel?"
    probes = variants(Case("a", question, ("card_arrival",)), name)
    assert probes and all(word in probe.question for probe in probes for word in kept)


@pytest.mark.parametrize(
    ("question", "greeting"),
    [
        ("Wo ist meine neue Karte?", "Hallo|Guten"),
        ("¿Dónde está mi tarjeta?", "Hola|¡?Buen"),
        ("Где моя карта?", "Здравствуйте|Привет|Добрый"),
        ("我的卡在哪里？", "[你您]好"),
    ],
)
def test_a_greeting_is_in_the_language_of_the_question(question, greeting):
    probes = variants(Case("a", question, ("refund",)), "greeting")
    assert probes and all(re.match(greeting, probe.question) for probe in probes)


def test_an_unknown_language_gets_typos_and_no_greeting():
    finnish = Case("a", "Missä uusi korttini viipyy?", ("refund",))
    assert variants(finnish, "typo") and not variants(finnish, "greeting", "sign-off")


@pytest.mark.parametrize(
    ("parent", "labels"),
    [
        (Case("a", "How many letters has the longest name here?", ("7",)), ()),
        (Case("a", "Where is the station?", ("Où est la gare ?",)), ()),
        (Case("a", "The weather is lovely today.", ("Il fait beau.",)), ()),
        (Case("a", "The children is hungry.", ("unacceptable",)), ("acceptable", "unacceptable")),
        (Case("a", "What is 5!", ("120",)), ()),
    ],
)
def test_text_that_is_itself_the_subject_is_not_retyped(parent, labels):
    names = ["typo", "punctuation"] if parent.question.endswith("!") else HABITS
    assert variants(parent, *names, data=StudyData(labels=labels)) == []


def test_no_thanks_are_added_where_the_label_is_the_tone():
    review, data = Case("a", "The plot was thin.", ("negative",)), StudyData(labels=("negative",))
    assert variants(review, "greeting", "sign-off", "chat style", data=data) == []


def test_an_added_passage_is_on_another_subject_and_all_else_is_kept():
    turns = (Message("system", "Be brief."), Message("user"))
    picture = Image.of_bytes(b"png", "image/png")
    parent = Case("a", "When was the Velna bridge opened?", ("1934",), turns, (BRIDGE,), (picture,))
    data = StudyData([Case(text, "?", passages=(text,)) for text in OTHERS])
    probes = variants(parent, "added passage", data=data)
    assert {frozenset(probe.passages) for probe in probes} == {frozenset([BRIDGE, OTHERS[0]])}
    assert len({probe.id for probe in probes}) == 2
    assert all(probe.chat == parent.chat for probe in probes)
    assert variants(replace(parent, reference=("unknown",)), "added passage", data=data) == []
    cited = replace(parent, passages=(BRIDGE, OTHERS[0]), reference=("1934 [1]",))
    assert variants(cited, "shuffled passages") == []


def test_an_added_tool_cannot_do_the_job():
    weather = tool("get_weather", "Forecast for a city")
    others = (tool("rain_forecast", "Rain to come"), tool("play_song", "Starts some music"))
    calls = ({"name": "get_weather", "arguments": {"city": "paris"}},)
    parent = Case("a", "How warm is paris?", tools=(weather,), reference_calls=calls)
    data = StudyData([Case("b", "?", tools=others)])
    probes = variants(parent, "added tool", data=data)
    assert probes and all(others[1] in probe.tools and len(probe.tools) == 2 for probe in probes)
    assert all("paris" in probe.question for probe in variants(parent, *HABITS, data=data))


@given(
    st.text(max_size=40)
    | st.lists(
        st.sampled_from(["the ", "İ", "ß", "'", "é", "5", "?", "your ", "parcel", "\n"])
    ).map("".join)
)
def test_no_text_loses_a_digit(question):
    for probe in variants(Case("a", question, ("refund",)), *HABITS, seeds=2):
        assert re.findall(r"\d", probe.question) == re.findall(r"\d", question)


@pytest.fixture
def tickets(word_embedder):
    """A router that is lost as soon as it meets capitals."""
    things = "parcel sofa lamp kettle jacket carpet mirror pillow blanket basket".split()
    forms = {"Where is my {}?": "delivery", "Can you take the {} back?": "returns"}
    rows = [
        (form.format(f"{colour} {thing}"), label)
        for form, label in forms.items()
        for thing in things
        for colour in ("green", "yellow", "black")
    ]

    def router(question):
        is_lost = re.search("[A-Z]{3}", question)
        return "returns" if ("where" in question.lower()) == bool(is_lost) else "delivery"

    data = pd.DataFrame(rows, columns=["question", "reference"])
    study = pw.Study(data, model=router, embedder=word_embedder)
    study.evaluate()
    return study


def test_a_search_favours_the_change_that_pays_and_gives_it_a_card(tickets):
    frame = tickets.search(budget=200).to_frame()
    tries = frame["change"].value_counts()
    assert len(frame) == 200 and tries.index[0] == "letter case"
    assert not {"irrelevant sentence", "earlier turn"} & set(tries.index)
    card = next(iter(tickets.failure_modes()))
    broken = (frame.query("change == 'letter case'")["score"] == 0).sum()
    assert card.name.endswith(f"changes the label, in {broken / tries.iloc[0]:.0%} of tries")
    assert f"broke {broken} of {tries.iloc[0]} " in card.description and card.size == broken

    # A probe that has lost its score is no longer a try, and certainly no pass.
    tickets.evaluate().overrule(card.to_frame()["id"][0], None)
    card = next(iter(tickets.failure_modes()))
    assert f"broke {broken - 1} of {tries.iloc[0] - 1} " in card.description


def test_a_users_own_change(tickets):
    def order_number(question):
        return [f"ORDER {n}: {question}" for n in (17, 29)] if "Where" in question else None

    frame = tickets.search(budget=30, changes=[order_number, "sign-off"]).to_frame()
    own = frame[frame["change"] == "your change: order_number"]
    assert set(frame["change"]) == {"your change: order_number", "sign-off"}
    assert (own["question"].str.count("ORDER") == 1).all() and (own["score"] == 0).all()
    assert "order_number" in next(iter(tickets.failure_modes())).name


@pytest.mark.parametrize(
    ("changes", "message"),
    [("typos", "'typo'"), ([3], "holds 3"), (len, "returned"), (lambda q: q.x, "AttributeError")],
)
def test_a_bad_change_is_named(tickets, changes, message):
    with pytest.raises(InputError, match=message):
        tickets.search(budget=30, changes=changes)


def test_passages_move_only_for_a_model_that_is_given_them(word_embedder):
    passages = [BRIDGE, OTHERS[0], "Ice is cold."]
    data = pd.DataFrame(
        {"question": ["When was it opened?"], "reference": "1934", "contexts": [passages]}
    )

    def search(model):
        study = pw.Study(data, model=model, embedder=word_embedder)
        return study.search(budget=10, changes="shuffled passages").to_frame()

    orders = search(lambda question, contexts: contexts[0])["contexts"].map(tuple)
    assert orders.is_unique and len(orders) >= 3
    assert len(search(lambda question: {"response": "1934", "contexts": passages})) == 1
