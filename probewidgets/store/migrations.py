"""The format of the study file. Version n is what the first n migrations leave.

A released migration is never changed: add another, and a fixture file in tests/store/fixtures.
"""

import json
import sqlite3
from collections.abc import Callable

APPLICATION_ID = 0x70727764  # "prwd"

MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE cases (
        id TEXT PRIMARY KEY,
        position INTEGER,  -- in the current data: NULL for probes and for cases since removed
        question TEXT NOT NULL,
        reference TEXT,  -- JSON list
        origin TEXT NOT NULL,
        verification TEXT,
        capability TEXT,
        evidence TEXT,
        parent TEXT,
        task TEXT,
        context TEXT,  -- JSON list of turns
        parameters TEXT,  -- JSON object
        extra TEXT  -- JSON object of the user's other columns
    );
    CREATE TABLE models (
        name TEXT PRIMARY KEY,
        kind TEXT NOT NULL,  -- recorded, called, function, or earlier for a replaced function
        identity TEXT UNIQUE,  -- covers the endpoint and settings: NULL when recorded
        description TEXT NOT NULL  -- JSON object
    );
    CREATE TABLE attempts (
        model TEXT NOT NULL,
        id TEXT NOT NULL,
        repeat INTEGER NOT NULL,
        response TEXT,
        reasoning TEXT,
        ending TEXT,  -- truncated or refused, if the server said so
        score REAL,
        status TEXT NOT NULL,
        extracted TEXT,
        reason TEXT,  -- the grader's
        feedback TEXT,  -- given with the data
        graded_by TEXT,
        grader TEXT,  -- the grader that last looked: NULL until one has
        imported INTEGER NOT NULL,  -- 1 if the score came with the data, and so is kept
        drawn INTEGER NOT NULL,  -- 1 if recorded in the data or drawn at random
        extra TEXT,  -- JSON object of the user's columns that vary within a case
        PRIMARY KEY (model, id, repeat)
    );
    CREATE TABLE replies (
        key TEXT PRIMARY KEY,
        text TEXT NOT NULL,
        reasoning TEXT,
        truncated INTEGER NOT NULL,
        refused INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL
    );
    CREATE TABLE vectors (
        embedder TEXT NOT NULL,
        key TEXT NOT NULL,
        vector BLOB NOT NULL,
        PRIMARY KEY (embedder, key)
    );
    CREATE TABLE spending (
        role TEXT NOT NULL,
        model TEXT NOT NULL,
        calls INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        cost REAL,
        PRIMARY KEY (role, model)
    );
    CREATE TABLE bookings (  -- calls that have left and not come back
        ticket INTEGER PRIMARY KEY AUTOINCREMENT,
        role TEXT NOT NULL,
        model TEXT NOT NULL,
        cost REAL
    );
    CREATE TABLE steps (
        model TEXT NOT NULL,
        verb TEXT NOT NULL,
        run TEXT NOT NULL,  -- a digest of the options and the seed
        number INTEGER NOT NULL,
        step TEXT NOT NULL,  -- JSON
        PRIMARY KEY (model, verb, run, number)
    );
    CREATE TABLE runs (
        model TEXT NOT NULL,
        verb TEXT NOT NULL,
        run TEXT NOT NULL,
        options TEXT NOT NULL,  -- JSON object
        PRIMARY KEY (model, verb, run)
    );
    CREATE TABLE edits (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        model TEXT NOT NULL,  -- empty for an edit to the whole study
        time TEXT NOT NULL,
        author TEXT NOT NULL,
        kind TEXT NOT NULL,
        call TEXT NOT NULL,  -- JSON object
        effect TEXT NOT NULL  -- JSON object
    );
    CREATE TABLE documents (
        model TEXT NOT NULL,  -- empty for a document of the whole study
        key TEXT NOT NULL,
        document TEXT NOT NULL,  -- JSON
        PRIMARY KEY (model, key)
    );
    """,
    """
    CREATE TABLE images (
        key TEXT PRIMARY KEY,  -- what JSON cells hold in place of the URL
        url TEXT NOT NULL  -- a data URL
    );
    ALTER TABLE cases RENAME COLUMN context TO messages;
    UPDATE cases SET messages = json_insert(
        messages, '$[#]', json_object('role', 'user', 'content', question)
    ) WHERE messages IS NOT NULL;
    ALTER TABLE cases ADD COLUMN contexts TEXT;
    ALTER TABLE cases ADD COLUMN images TEXT;
    ALTER TABLE cases ADD COLUMN tools TEXT;
    ALTER TABLE cases ADD COLUMN reference_calls TEXT;
    ALTER TABLE attempts ADD COLUMN trace TEXT;
    ALTER TABLE attempts ADD COLUMN contexts TEXT;
    ALTER TABLE attempts ADD COLUMN metrics TEXT;
    ALTER TABLE replies ADD COLUMN trace TEXT;
    ALTER TABLE replies ADD COLUMN contexts TEXT;
    """,
)


def _set_aside_unsent_columns(connection: sqlite3.Connection) -> None:
    """Format 1 carried columns with the transcript's names, but no model was given them."""
    names = {"messages", "contexts", "images", "tools", "trace", "reference_calls"}
    for table in ("cases", "attempts"):
        rows = connection.execute(f"SELECT rowid, extra FROM {table} WHERE extra IS NOT NULL")
        for row, text in rows.fetchall():
            if not names.isdisjoint(extra := json.loads(text)):
                kept = {f"source_{k}" if k in names else k: value for k, value in extra.items()}
                update = f"UPDATE {table} SET extra = ? WHERE rowid = ?"
                connection.execute(update, (json.dumps(kept), row))


_AFTER_SQL: dict[int, Callable[[sqlite3.Connection], None]] = {2: _set_aside_unsent_columns}


def migrate(connection: sqlite3.Connection, version: int, script: str) -> None:
    """Take a file from the format before this one to this one, inside the open transaction."""
    # Not executescript: it commits, and a migration must commit together with its version.
    for statement in script.split(";"):
        connection.execute(statement)
    if version in _AFTER_SQL:
        _AFTER_SQL[version](connection)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {version}")
