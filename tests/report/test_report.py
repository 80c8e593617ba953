import base64
import errno
import gzip
import random
import re
from pathlib import Path

import pandas as pd
import pytest

import probewidgets as pw
from probewidgets.errors import InputError
from tests.methods.modes.logs import log
from tests.report.studies import PRIVATE, full_study

VIEWS = ["evaluation", "estimate", "capabilities", "modes", "attribution", "search", "discovery"]


@pytest.fixture(scope="module")
def made(tmp_path_factory, word_embedder):
    path = tmp_path_factory.mktemp("report") / "toy.study"
    return *full_study(path, word_embedder), path


def readable(report):
    """All that a reader could get out of a report: its markup, and its data unpacked."""
    page = report.read_text(encoding="utf-8")
    packets = re.findall(r'"(H4sI[\w+/=]+)"', page)
    assert len(packets) == page.count("data-view=")
    return page + "".join(gzip.decompress(base64.b64decode(data)).decode() for data in packets)


def views_in(report):
    return re.findall(r'data-view="(\w+)"', report.read_text(encoding="utf-8"))


def test_it_holds_every_result_in_order_and_calls_no_model(made):
    study, asked, path = made
    before = len(asked)
    report = study.report()
    assert report == path.with_suffix(".html")
    assert views_in(report) == [*VIEWS, "attempts"]
    assert len(asked) == before
    page = report.read_text(encoding="utf-8")
    assert page.index("toy scores") < page.index("data-view")
    assert "The measured accuracy above supersedes this" in page
    image, _narrow = re.findall(r'alt="Accuracy by task[^>]+base64,([^"]+)', page)
    assert ">addition (50)<" in base64.b64decode(image).decode()
    assert all(words in readable(report) for words in (*PRIVATE, "Seen in production too."))


def test_a_reopened_study_gives_the_same_findings(made, tmp_path):
    study, _, path = made

    def findings(one):
        page = one.report(tmp_path / "r.html").read_text(encoding="utf-8")
        return re.findall(r"<dd>(.*)</dd>", page)

    assert findings(pw.Study.open(path)) == findings(study)
    assert len(findings(study)) == len(VIEWS)


def test_texts_can_be_left_out_of_every_section(made, tmp_path):
    report = made[0].report(tmp_path / "new" / "r.html", texts=False)
    assert views_in(report) == [*VIEWS, "attempts"]
    everything = readable(report)
    assert not re.findall(f".{{0,60}}(?:{'|'.join(PRIVATE)})", everything, re.IGNORECASE)
    assert "Seen in production too." in everything


def test_ten_thousand_long_cases_fit_in_three_megabytes(tmp_path):
    noise = random.Random(0)
    texts = [base64.b64encode(noise.randbytes(600)).decode() for _ in range(10_000)]
    report = pw.Study(pd.DataFrame({"question": texts, "score": 1})).report(tmp_path / "r.html")
    assert 1_000_000 < report.stat().st_size < 3_000_000
    assert "on 10,000 cases" in readable(report)


def test_control_characters_in_a_groups_name_are_drawn(tmp_path):
    log = pd.DataFrame({"id": range(20), "topic": ["a\x1b[31m\0", "b\uffff"] * 10, "score": 1})
    page = pw.Study(log).report(tmp_path / "r.html").read_text(encoding="utf-8")
    image, _narrow = re.findall(r'alt="Accuracy by topic[^>]+base64,([^"]+)', page)
    assert "a\ufffd[31m\ufffd (10)" in base64.b64decode(image).decode()


def test_a_study_with_no_results_says_what_to_do(tmp_path):
    study = pw.Study(pd.DataFrame({"question": ["Why?"]}), model=lambda question: "")
    assert "study.evaluate(" in study.report(tmp_path / "r.html").read_text(encoding="utf-8")


def test_it_never_overwrites_the_study(made):
    study, _, path = made
    with pytest.raises(InputError, match=r"ending in \.html"):
        study.report(path)


def test_a_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    study = pw.Study(pd.DataFrame({"question": ["Why?"], "score": [1]}))
    (tmp_path / "folder.html").mkdir()
    with pytest.raises(InputError, match=r"cannot be written to .*folder\.html"):
        study.report(tmp_path / "folder.html")

    def refuse(*_):  # A folder's permissions would not stop a test that runs as root.
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr("os.mkdir", refuse)
    with pytest.raises(InputError, match=r"Permission denied\. Pass a file in a folder that"):
        study.report(tmp_path / "r.html")


def test_half_an_emoji_in_a_note_or_a_name_is_shown_as_a_mark(tmp_path, word_embedder):
    study = pw.Study(log(sign=9), embedder=word_embedder)
    modes, tree = study.failure_modes(), study.capabilities()
    modes.annotate("m1", "Cut \ud83d off")
    modes.rename("m1", "Name \ude00")
    tree.rename(next(iter(tree)).id, "Root \ud83d")
    everything = readable(study.report(tmp_path / "r.html"))
    assert all(text in everything for text in ("Cut \ufffd off", "Name \ufffd", "Root \ufffd"))


def test_it_says_when_new_cases_have_outdated_the_tree(tmp_path, word_embedder):
    rows, path = log(sign=9), tmp_path / "s.study"
    first = pw.Study(rows[:-1], embedder=word_embedder, path=path)
    first.capabilities()
    assert "Capabilities are not shown" not in readable(first.report())
    grown = pw.Study(rows, embedder=word_embedder, path=path)
    assert "Capabilities are not shown" in readable(grown.report())
    grown.capabilities()
    assert "capabilities" in views_in(grown.report())


def test_a_full_disk_leaves_the_earlier_report_whole(tmp_path, monkeypatch):
    study = pw.Study(pd.DataFrame({"question": ["Why?"], "score": [1]}))
    report = study.report(tmp_path / "r.html")
    earlier = report.read_bytes()

    def write_a_little(path, _content):
        path.write_text("<!doc")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_a_little)
    with pytest.raises(OSError, match="No space"):
        study.report(report)
    assert report.read_bytes() == earlier
    assert list(tmp_path.iterdir()) == [report]


def test_a_fields_name_is_shown_as_code_and_stays_text(tmp_path):
    rows = [
        {"question": f"q{n}", "reference": {"<b>": 1}, "response": '{"<b>": 2}'} for n in range(4)
    ]
    pw.Study(rows).report(tmp_path / "a.html")
    assert "most often is <code>&lt;b&gt;</code>" in (tmp_path / "a.html").read_text("utf-8")
