from probewidgets.core.results import watch
from probewidgets.widgets import hook


def test_short_work_is_quiet(capsys, monkeypatch):
    monkeypatch.setattr(hook, "QUIET_SECONDS", 1000)
    with watch("Evaluating", 3) as progress:
        progress(3)
    assert capsys.readouterr() == ("", "")


def test_longer_work_shows_a_bar_on_stderr(capsys, monkeypatch):
    monkeypatch.setattr(hook, "QUIET_SECONDS", 0)
    with watch("Evaluating", 3) as progress:
        progress(5)
    out, err = capsys.readouterr()
    assert out == ""
    assert "Evaluating" in err and "5/5" in err
