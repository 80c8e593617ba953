"""The `cases` table: the data and the probes."""

from collections.abc import Sequence

import pandas as pd

from probewidgets.core import frames
from probewidgets.core.records import Case
from probewidgets.store.cells import from_cells, to_cells
from probewidgets.store.database import AMONG, Database, decode, encode

_TEXTS = ("id", "question", "origin", "verification", "capability", "evidence", "parent", "task")
_JSON = ("reference", "context", "parameters")
_NAMES = (*_TEXTS, *_JSON)
_COLUMNS = f"{', '.join(_NAMES)}, extra"
_INSERT = f"INSERT OR REPLACE INTO cases (position, {_COLUMNS}) VALUES (?, ?{', ?' * len(_NAMES)})"
_SELECT = f"SELECT {_COLUMNS} FROM cases"
_REGRADE = f"UPDATE attempts SET grader = NULL WHERE id {AMONG}"


def _cells(cases: pd.DataFrame, extra: Sequence[str]) -> list[tuple[object, ...]]:
    listed = cases.assign(reference=cases["reference"].map(frames.references, na_action="ignore"))
    encoded = {
        name: listed[name].map(encode, na_action="ignore") for name in _JSON if name in cases
    }
    return list(to_cells(listed.assign(**encoded), _NAMES, cases[list(extra)]))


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

    def ids(self) -> list[str]:
        """The ids of the current data, in its order."""
        sql = "SELECT id FROM cases WHERE position IS NOT NULL ORDER BY position"
        return [case for (case,) in self._database.query(sql)]

    def replace_data(self, cases: pd.DataFrame, extra: Sequence[str]) -> None:
        """Make these the current data. Cases that are left out stay in the file, unseen.

        Attempts at a question that has changed are dropped; their replies stay, so they come back
        for free if it changes back.
        """
        rows = _cells(cases, extra)
        with self._database.transaction() as connection:
            before = {row[0]: row for row in connection.execute(_SELECT)}
            changed = [(before[row[0]], row) for row in rows if before.get(row[0], row) != row]
            asked = [_NAMES.index("question"), _NAMES.index("context")]
            reworded = [new[0] for old, new in changed if any(old[i] != new[i] for i in asked)]
            if changed:
                connection.execute(f"DELETE FROM attempts WHERE id {AMONG}", [encode(reworded)])
                connection.execute(_REGRADE, [encode([new[0] for _, new in changed])])
            connection.execute("UPDATE cases SET position = NULL")
            origin = _NAMES.index("origin")
            connection.executemany(
                _INSERT,
                ((n if row[origin] == "data" else None, *row) for n, row in enumerate(rows)),
            )

    def add_probes(self, cases: Sequence[Case]) -> None:
        """Store those that are new, or that bring a trusted reference to a known probe."""
        probes = [case for case in cases if case.origin != "data"]
        rows = self._database.query(
            f"SELECT id, reference, verification FROM cases WHERE id {AMONG}",
            [encode([case.id for case in probes])],
        )
        known = {case: (reference, verification) for case, reference, verification in rows}
        mended = [
            case
            for case in probes
            if case.id in known
            and case.reference
            and case.verification in (None, "verified")
            and known[case.id] != (encode(case.reference), case.verification)
        ]
        if fresh := [case for case in probes if case.id not in known] + mended:
            with self._database.transaction() as connection:
                connection.executemany(_INSERT, ((None, *_case_cells(case)) for case in fresh))
                if mended:
                    connection.execute(_REGRADE, [encode([case.id for case in mended])])

    def _read(self, condition: str, *values: object) -> pd.DataFrame:
        frame = from_cells(self._database.query(f"{_SELECT} WHERE {condition}", values), _NAMES)
        for name in _JSON:
            cells = decode(frames.values_of(frame[name]))
            if name == "reference":
                cells = [cell and frames.reference_cell(cell) for cell in cells]
            frame[name] = pd.Series(cells, dtype=object)
        return frame


def _case_cells(case: Case) -> tuple[object, ...]:
    context = [{"role": turn.role, "content": turn.content} for turn in case.context]
    nested = (case.reference, context, dict(case.parameters), dict(case.extra))
    return (
        *(getattr(case, name) for name in _TEXTS),
        *(encode(value) if value else None for value in nested),
    )
