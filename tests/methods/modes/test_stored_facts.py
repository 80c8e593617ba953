import shutil

import pytest

import probewidgets as pw
from probewidgets.methods.modes.boundaries import Boundaries
from probewidgets.methods.modes.contrasts import Contrasts
from probewidgets.views.modes import VIEW
from probewidgets.views.view import Options
from tests.methods.modes.logs import log


def depots(of_failures):
    frame = log(sign=30, passes=60)
    return frame.assign(depot=frame["score"].map({0: of_failures, 1: "South"}))


def first_card(study):
    return VIEW.model(study.failure_modes(), Options())["modes"][0]


@pytest.fixture
def path(tmp_path):
    first_card(pw.Study(depots("North"), path=tmp_path / "x.study"))
    return tmp_path / "x.study"


def test_reopened_cards_are_the_same_and_fit_nothing(path, monkeypatch):
    expected = first_card(pw.Study(depots("North")))
    assert expected["boundaries"]
    assert expected["pairs"]
    monkeypatch.delattr(Boundaries, "of")
    monkeypatch.delattr(Contrasts, "of")
    assert first_card(pw.Study.open(path)) == expected


def test_a_stored_boundary_follows_a_changed_column(path):
    (boundary,) = first_card(pw.Study(depots("East"), path=path))["boundaries"]
    assert boundary["rule"] == "depot is “East”"


def test_a_stored_boundary_follows_a_changed_verdict(path):
    study = pw.Study.open(shutil.copy(path, path.with_name("copy.study")))
    assert first_card(study)["boundaries"][0]["outside"]["size"] == 60
    study.evaluate().overrule("pass0", None)
    assert first_card(study)["boundaries"][0]["outside"]["size"] == 59
