"""Debian 11 and RHEL 9 have SQLite 3.34."""

import re
import sqlite3

from arena.curriculum.stats import start_or_breed

NEWER_SYNTAX = re.compile(r"\b(ON CONFLICT DO UPDATE|RETURNING|STRICT|DROP COLUMN|MATERIALIZED|(RIGHT|FULL) JOIN)\b")


def test_a_curriculum_starts_and_breeds_with_no_newer_syntax(monkeypatch):
    statements, connect = [], sqlite3.connect

    def traced(path):
        db = connect(path)
        db.set_trace_callback(statements.append)
        return db

    monkeypatch.setattr(sqlite3, "connect", traced)
    assert [start_or_breed("mine", "soc").generation for _ in range(2)] == [0, 1]
    assert statements and not list(filter(NEWER_SYNTAX.search, statements))
