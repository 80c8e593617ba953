"""A study file of each released format opens whole. scripts/make_format_fixture.py adds one."""

import gzip
import json
from pathlib import Path

import pytest

import probewidgets as pw
from probewidgets.store.migrations import MIGRATIONS
from probewidgets.study.verbs.overview import overview_of

FIXTURES = Path(__file__).parent / "fixtures"


def contents(study):
    """What a user would miss: attempts, edits, and each stored result."""
    attempts = study.to_frame(all_models=True)
    parts = overview_of(study._workspace).parts
    by_kind = {type(part).__name__: part for part in parts}
    modes, labels = by_kind["Modes"], by_kind["Attribution"].to_frame()
    found = {
        "attempts": attempts.groupby(["model", "origin", "status"])
        .size()
        .reset_index()
        .values.tolist(),
        "results": [
            [type(part).__name__, part.to_frame().id.nunique() if "id" in part.to_frame() else 0]
            for part in parts
        ],
        "modes": [[m.id, m.name, m.size, m.note, m.tags, m.severity] for m in modes],
        "confirmed": modes.summary().inside_size.fillna(0).tolist(),
        "edits": modes.history()[["action", "state"]].values.tolist(),
        "nodes": [[node.id, node.name, node.size] for node in by_kind["CapabilityTree"]],
        "corrected": labels.query("labelled_by == 'person'")[["id", "label"]].values.tolist(),
        "estimate": round(by_kind["Estimate"].accuracy, 3),
        "calls": [[spent.model, spent.calls] for spent in study._workspace.spending()],
    }
    return json.loads(json.dumps(found))


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_each_format_opens_whole(version, tmp_path):
    packed = (FIXTURES / f"format-{version}.study.gz").read_bytes()
    (path := tmp_path / "old.study").write_bytes(gzip.decompress(packed))
    study = pw.Study.open(path)
    assert contents(study) == json.loads((FIXTURES / f"format-{version}.json").read_text())
    report = study.report().read_text(encoding="utf-8")
    assert "Renamed mode" in report
