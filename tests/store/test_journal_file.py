import gc
import sqlite3

import pytest

from probewidgets.errors import StoreError
from probewidgets.store.database import Database


def test_the_journal_stays_empty_while_a_study_is_open_and_then_goes(tmp_path):
    database = Database(tmp_path / "a.study")
    assert (tmp_path / "a.study-journal").stat().st_size == 0
    database.move_to(tmp_path / "b.study")
    with database.transaction() as connection:
        connection.execute("CREATE TABLE more (cell)")
    del database
    gc.collect()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.study", "b.study"]


def test_another_programs_database_keeps_its_journal_mode(tmp_path):
    other = sqlite3.connect(path := tmp_path / "other.db")
    other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE theirs (cell)")
    other.close()
    before = path.read_bytes()
    with pytest.raises(StoreError, match="not a study file"):
        Database(path)
    gc.collect()
    assert path.read_bytes() == before
