import io
import json
import random

import PIL.Image
import pytest

from probewidgets.core import frames
from probewidgets.core.messages import Image, Message, ToolCall
from probewidgets.core.records import Attempt, Case, Verdict
from probewidgets.core.results import Result
from probewidgets.views.cases import cases_json, with_words
from probewidgets.views.thumbnails import SIDE, picture_json
from probewidgets.views.transcripts import MAX_TURNS, NOTES, Note
from probewidgets.views.view import Options, View
from tests.views.conftest import FIXTURES

POLICY = "Be kind to travellers. " * 400
TOOL = {"type": "function", "function": {"name": "find", "description": "Finds a booking."}}


def photo(side=900):
    file = io.BytesIO()
    PIL.Image.frombytes("L", (side, side), random.Random(0).randbytes(side**2)).save(file, "PNG")
    return Image.of_bytes(file.getvalue(), "image/png")


def run(number, images=(), trace=None):
    case = Case(
        f"r{number}",
        "Where do I fly?",
        ("Oslo",),
        messages=(Message("system", POLICY), Message("user", "Where do I fly?")),
        passages=("Trains go to Bergen.", "Filler. " * 5000 + "You fly to OSLO." + " More." * 5000),
        images=images,
        tools=(TOOL,),
        reference_calls=({"name": "find", "arguments": {"id": 7}},),
    )
    trace = trace or (
        Message("assistant", tool_calls=(ToolCall("find", '{"id":12345678901234567890}', "c1"),)),
        Message("tool", "<img src=http://example.test/x>", tool_call_id="c1"),
        Message("assistant", "To Bergen."),
    )
    return Attempt(case, "m", "To Bergen.", Verdict("wrong", 0, "Bergen"), trace=trace)


def model_of(frame, **options):
    view = View(
        name="cases",
        title="Cases",
        result=Result,
        data=lambda _, asked: cases_json(frame, asked.room),
        summary=str,
    )
    return view.model(None, Options(**options))


def test_what_cases_share_is_held_once_and_paid_for_once():
    picture = photo()
    data = model_of(frames.from_attempts(run(n, (picture,)) for n in range(100)), room=150_000)
    assert len(data["rows"]) == 100
    text = json.dumps(data)
    assert text.count(POLICY) == text.count("data:image/") == text.count("Finds a booking") == 1
    assert text.count("You fly to OSLO.") == 1


def test_a_note_reaches_the_browser():
    frame = frames.from_attempts([run(0, (photo(40), Image("https://example.test/a.png")))])
    note = Note("step", 0, "first departure", expected="find(id=7)", actual="find(id=8)")
    data = model_of(frame.assign(**{NOTES: [[note]]}))
    assert data["rows"][0]["notes"][0]["label"] == "first departure"
    assert "extra" not in data["rows"][0]
    FIXTURES.mkdir(exist_ok=True)
    (FIXTURES / "transcript.json").write_text(json.dumps(data))


def test_a_very_long_trace_keeps_its_ends_and_the_noted_step():
    trace = tuple(Message("assistant", f"step {at} " * 500) for at in range(2_000))
    frame = frames.from_attempts([run(0, trace=trace)])
    [row] = model_of(frame.assign(**{NOTES: [[Note("step", 1_000, "here")]]}))["rows"]
    places = [turn["at"] for turn in row["trace"]]
    assert len(places) == MAX_TURNS + 1
    assert {0, 1_000, 1_999} <= set(places)
    assert len(json.dumps(row)) < 150_000


@pytest.mark.parametrize(("words", "found"), [("FIND 4567", 1), ("trains", 1), ("assistant", 0)])
def test_a_search_reads_the_trace_and_the_passages(words, found):
    assert len(with_words(frames.from_attempts([run(0)]), words)) == found


def test_a_thumbnail_is_small():
    small = Image(picture_json(photo())["thumbnail"].value)
    assert PIL.Image.open(io.BytesIO(small.data)).size == (SIDE, SIDE)
    assert len(small.url) < len(photo().url) / 10


@pytest.mark.parametrize(
    "image",
    [
        Image("https://example.test/a.png"),
        Image.unreadable("a.png is missing"),
        Image("data:image/png;base64,AAA"),
        Image.of_bytes(b"<svg onload='alert(1)'/>", "image/svg+xml"),
        Image.of_bytes(photo(60).data[:200], "image/png"),
    ],
)
def test_any_other_picture_is_only_described(image):
    assert list(picture_json(image)) == ["text"]
