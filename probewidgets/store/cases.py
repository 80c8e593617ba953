"""The `cases` table: the data and the probes."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.records import Case
from probewidgets.store.cells import from_cells, to_cells
from probewidgets.store.database import AMONG, Database, decode, encode
from probewidgets.store.images import pack

_TEXTS = ("id", "question", "origin", "verification", "capability", "evidence", "parent", "task")
_JSON = ("reference", "parameters", *frames.INPUT_COLUMNS, "reference_calls")
_NAMES = (*_TEXTS, *_JSON)
_COLUMNS = f"{', '.join(_NAMES)}, extra"
_INSERT = f"INSERT OR REPLACE INTO cases (position, {_COLUMNS}) VALUES (?, ?{', ?' * len(_NAMES)})"
_SELECT = f"SELECT {_COLUMNS} FROM cases"
_REGRADE = f"UPDATE attempts SET grader = NULL WHERE id {AMONG}"


class Cases:
    """Reads and writes cases."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def data(self) -> pd.DataFrame:
        """The current data, in its order."""
        return self._read("position IS NOT NULL ORDER BY position")

    def shown(self, ids: Sequence[str]) -> pd.DataFrame:
        """Those of these cases that are in the current data, then those that are probes."""
        return self._read(
            f"id {AMONG} AND (position IS NOT NULL OR origin != 'data')"
            " ORDER BY position NULLS LAST, rowid",
            encode(ids),
        )

    def by_id(self, ids: Sequence[str]) -> dict[str, Case]:
        """`shown`, as records. They are as stored, without any corrections."""
        return {case.id: case for case in frames.to_cases(self.shown(ids))} if ids else {}

    def ids(self) -> list[str]:
        """The ids of the current data, in its order."""
        sql = "SELECT id FROM cases WHERE position IS NOT NULL ORDER BY position"
        return [case for (case,) in self._database.query(sql)]

    def answer_key(self) -> list[Case]:
        """The question and the reference of each distinct case in the current data."""
        rows = self._database.query(
            "SELECT question, reference FROM cases"
            " WHERE position IS NOT NULL AND reference IS NOT NULL"
            f" GROUP BY question, reference, {', '.join(frames.INPUT_COLUMNS)}"
            " ORDER BY min(position)"
        )
        answers = decode([reference for _, reference in rows])
        return [Case("", row[0], tuple(a)) for row, a in zip(rows, answers, strict=True) if a]

    def has_extra_column(self, name: str) -> bool:
        """Whether any case has a cell in a column of the user's own with this name."""
        sql = "SELECT 1 FROM cases, json_each(cases.extra) AS cell WHERE cell.key = ? LIMIT 1"
        return bool(self._database.query(sql, [name]))

    def replace_data(self, cases: pd.DataFrame, extra: Sequence[str]) -> None:
        """Make these the current data. Cases that are left out stay in the file, unseen.

        Attempts at a case whose input has changed are dropped; their replies stay, so they come
        back for free if it changes back.
        """
        listed = cases.assign(
            reference=cases["reference"].map(frames.references, na_action="ignore")
        )
        with self._database.transaction() as connection:
            rows = list(to_cells(self._database, listed, _NAMES, _JSON, cases[list(extra)]))
            before = {row[0]: row for row in connection.execute(_SELECT)}
            if changed := [row for row in rows if before.get(row[0], row) != row]:
                old = frames.to_cases(self._frame([before[row[0]] for row in changed]))
                pairs = zip(old, frames.to_cases(self._frame(changed)), strict=True)
                reworded = [new.id for was, new in pairs if was.fingerprint != new.fingerprint]
                connection.execute(f"DELETE FROM attempts WHERE id {AMONG}", [encode(reworded)])
                connection.execute(_REGRADE, [encode([row[0] for row in changed])])
            connection.execute("UPDATE cases SET position = NULL")
            origin = _NAMES.index("origin")
            connection.executemany(
                _INSERT,
                ((n if row[origin] == "data" else None, *row) for n, row in enumerate(rows)),
            )

    def add_probes(self, cases: Sequence[Case]) -> None:
        """Store those that are new, or that bring a trusted reference to a known probe.

        A person's typed answer never replaces a proved one.
        """
        probes = [case for case in cases if case.origin != "data"]
        rows = self._database.query(
            f"SELECT id, reference, verification FROM cases WHERE id {AMONG}",
            [encode([case.id for case in probes])],
        )
        known = {case: (reference, verification) for case, reference, verification in rows}
        typed = [case.id for case in probes if case.origin == "user" and case.id in known]
        proved = self.proved(typed)
        updated = [
            case
            for case in probes
            if case.id in known
            and case.id not in proved
            and case.reference
            and case.verification in (None, "verified")
            and known[case.id] != (encode(case.reference), case.verification)
        ]
        if fresh := [case for case in probes if case.id not in known] + updated:
            with self._database.transaction() as connection:
                connection.executemany(_INSERT, [(None, *self._cells(case)) for case in fresh])
                if updated:
                    connection.execute(_REGRADE, [encode([case.id for case in updated])])

    def proved(self, ids: Sequence[str]) -> dict[str, Case]:
        """Those of these probes whose reference a solver or a second derivation has verified."""
        condition = f"id {AMONG} AND verification = 'verified' AND origin NOT IN ('data', 'user')"
        found = frames.to_cases(self._read(condition, encode(ids))) if ids else []
        return {case.id: case for case in found}

    def parent_ids(self) -> list[str]:
        """The ids of the cases of the data that probes were made from."""
        sql = "SELECT id FROM cases WHERE position IS NOT NULL AND id IN (SELECT parent FROM cases)"
        return [case for (case,) in self._database.query(sql)]

    def probes_made_from(self, ids: Sequence[str]) -> list[Case]:
        """The probes whose parent is one of these cases."""
        return frames.to_cases(self._read(f"parent {AMONG} AND origin != 'data'", encode(ids)))

    def _read(self, condition: str, *values: object) -> pd.DataFrame:
        return self._frame(self._database.query(f"{_SELECT} WHERE {condition}", values))

    def _frame(self, rows: Sequence[Any]) -> pd.DataFrame:
        frame = from_cells(self._database, rows, _NAMES, _JSON)
        answers = frame["reference"] if "reference" in frame else [None] * len(frame)
        cells = [cell and frames.reference_cell(cell) for cell in answers]
        return frame.assign(reference=pd.Series(cells, dtype=object))

    def _cells(self, case: Case) -> tuple[object, ...]:
        row = frames.case_row(case) | {"reference": case.reference}
        nested = (*(row.get(name) for name in _JSON), dict(case.extra))
        return (
            *(row[name] for name in _TEXTS),
            *(pack(self._database, value) if value else None for value in nested),
        )
