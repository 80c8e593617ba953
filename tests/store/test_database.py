import shutil
import sqlite3
import threading

import pytest

import probewidgets as pw
from probewidgets.core.records import Reply
from probewidgets.errors import StoreError
from probewidgets.store import Store, StoredEdits, StoredResults, StoredSteps, database

QUESTIONS = [{"question": f"What is {n} + 1?", "reference": n + 1} for n in range(40)]


def seven(question):
    return "7"


@pytest.fixture
def path(tmp_path):
    file = tmp_path / "a.study"
    pw.Study(QUESTIONS, model=seven, model_name="m", path=file).evaluate(budget=10)
    return file


def test_the_file_can_be_copied_alone_while_open(tmp_path):
    study = pw.Study(QUESTIONS, model=seven, path=tmp_path / "a.study")
    study.evaluate()
    copy = shutil.copy(tmp_path / "a.study", tmp_path / "copy.study")
    assert pw.Study.open(copy).to_frame().equals(study.to_frame())


def test_a_newer_file_is_refused_and_left_alone(path):
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    before = path.read_bytes()
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        pw.Study(QUESTIONS, path=path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("kind", ["text", "database"])
def test_a_foreign_file_is_refused_and_left_alone(tmp_path, kind):
    file = tmp_path / "other"
    if kind == "text":
        file.write_text("question,reference\n" * 100)
    else:
        connection = sqlite3.connect(file)
        connection.execute("CREATE TABLE cases (x)")
        connection.close()
    before = file.read_bytes()
    with pytest.raises(StoreError, match="not a study file"):
        pw.Study(QUESTIONS, path=file)
    assert file.read_bytes() == before


def test_a_damaged_file_is_named(path):
    path.write_bytes(path.read_bytes()[:10_000])
    with pytest.raises(StoreError, match=r"a\.study is damaged"):
        pw.Study.open(path).to_frame()


@pytest.mark.parametrize("wreck", [b"\x00" * 8, b"\xff" * 8])
def test_damage_inside_a_cell_is_named(path, wreck):
    path.write_bytes(path.read_bytes().replace(b'"seed":0', wreck))
    with pytest.raises(StoreError, match="is damaged"):
        pw.Study.open(path)


def test_a_damaged_table_is_refused_before_anything_is_written(path):
    [(page, size)] = Store(path).database.query(
        "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'edits'"
    )
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    before = path.read_bytes()
    with pytest.raises(StoreError, match="is damaged"):
        pw.Study(QUESTIONS[:5], path=path)
    assert path.read_bytes() == before


def test_a_missing_folder_is_explained(tmp_path):
    with pytest.raises(StoreError, match="folder that exists"):
        pw.Study(QUESTIONS, path=tmp_path / "nowhere" / "a.study")


def test_a_failed_migration_leaves_the_old_version_whole(path, monkeypatch):
    broken = (*database.MIGRATIONS, "CREATE TABLE later (x); DROP TABLE no_such_table")
    monkeypatch.setattr(database, "MIGRATIONS", broken)
    with pytest.raises(sqlite3.OperationalError):
        Store(path)
    monkeypatch.undo()
    assert not Store(path).database.query("SELECT 1 FROM sqlite_master WHERE name = 'later'")
    assert len(pw.Study.open(path).to_frame()) == 10


@pytest.mark.filterwarnings("ignore:The code of")
def test_a_read_only_file_replays_and_refuses_to_spend(path, tmp_path, monkeypatch):
    connect, asked = sqlite3.connect, []
    # File permissions don't bind root, so SQLite is told instead.
    monkeypatch.setattr(
        sqlite3,
        "connect",
        lambda file, *a, **k: connect(
            f"file:{file}?mode=ro" if file == path else file, *a, **k, uri=True
        ),
    )
    study = pw.Study(QUESTIONS, model=lambda q: asked.append(q) or "7", model_name="m", path=path)
    assert len(study.evaluate(budget=10).to_frame()) == 10
    with pytest.raises(StoreError, match=r"read-only.*study\.save"):
        study.evaluate(budget=20)
    assert not asked
    study.save(tmp_path / "copy.study")
    assert len(study.evaluate(budget=20).to_frame()) == 20


@pytest.mark.filterwarnings("ignore:The code of")
def test_a_full_disk_loses_nothing_and_the_run_carries_on(path):
    asked = []

    def wordy(question):
        asked.append(question)
        return "So. " * 1000 + "7"

    study = pw.Study(QUESTIONS, model=wordy, model_name="m", path=path)
    file = study._workspace.setup.store.database
    [(pages,)] = file.query("PRAGMA page_count")
    file.query(f"PRAGMA max_page_count = {pages + 12}")
    with pytest.raises(StoreError, match="disk is full"):
        study.evaluate()
    assert len(pw.Study.open(path).to_frame()) >= 10
    file.query("PRAGMA max_page_count = 100000")
    assert len(study.evaluate().to_frame()) == 40
    assert len(asked) == len(set(asked)) == 30
    assert study.evaluate().spending["calls"].sum() == 40


def test_two_connections_share_one_cap(tmp_path):
    tickets = []

    def book():
        ledger = Store(tmp_path / "a.study").ledger
        for _ in range(20):
            tickets.extend(ledger.reserve("model", "m", [0.1] * 3, max_calls=None, max_cost=5))

    threads = [threading.Thread(target=book) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(set(tickets)) == len(tickets) == 50


def test_settling_counts_real_cost_and_never_keeps_an_error():
    ledger = Store(None).ledger
    good, bad, lost, unsent = ledger.reserve("model", "m", [1.0] * 4, max_calls=9, max_cost=None)
    ledger.settle(
        [(good, "g", Reply("\ud83d", output_tokens=3), 0.25), (bad, "b", Reply(error="500"), 0)]
    )
    ledger.release([unsent])
    [spent] = ledger.spending()
    assert lost and (spent.calls, spent.cost, spent.output_tokens) == (3, 1.25, 3)
    assert ledger.replies(["g", "b"]) == {"g": Reply("?", output_tokens=3)}


def test_two_kernels_agree_on_steps_edits_and_documents(path):
    one, two = Store(path).database, Store(path).database
    assert StoredSteps.of(one, "m", "v", {"a": 1}, 0).write(0, ["x"]) == ["x"]
    assert StoredSteps.of(two, "m", "v", {"a": 1}, 0).write(0, ["y", "z"]) == ["x", "z"]
    assert StoredSteps.of(two, "m", "v", {"a": 1}, 1).read() == []
    first = StoredEdits(one, "m").record("note", {"a": 1, "b": (2,)})
    again = StoredEdits(two, "m").record("note", {"b": [2], "a": 1})
    assert again.repeated and again.number == first.number
    for file in (one, two):
        StoredResults(file).update("count", lambda count: (count or 0) + 1)
    assert StoredResults(one).get("count") == 2
