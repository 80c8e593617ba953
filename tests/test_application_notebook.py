"""What the application's notebook says of its results is so."""

from pathlib import Path

from probewidgets.cli import notebooks

PATH = Path(__file__).parent.parent / "notebooks" / "5-your-application.ipynb"


def test_its_claims_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "notebook"}
    for cell in notebooks.read(PATH).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)

    triggers = {
        "`due_date`: swaps day and month": "/",
        "Leaves out `tax`": "VAT",
        "Not valid JSON": '"Fir"',
    }
    cards = names["modes"].to_frame()
    assert set(cards["name"]) == set(triggers)
    assert all(triggers[row.name] in row.question for row in cards.itertuples())

    compared = names["comparison"]._now()
    assert compared.pairing.changes.difference.low > 0
    fates = {movement.name: movement.fate for movement in compared.movements}
    assert [fates[name] for name in triggers] == ["fixed", "persisting", "fixed"]
    assert set(names["left"]["field"]) == {"tax"}
