import json
from pathlib import Path

import pytest

from probewidgets.views.view import Options, view_of

FIXTURES = Path(__file__).parents[2] / "js" / "fixtures"


@pytest.fixture
def view_fixture():
    """Gives a result's view-model, and writes it where the TypeScript tests read it."""

    def write(name, result, **options):
        data = view_of(result).model(result, Options(**options))
        FIXTURES.mkdir(exist_ok=True)
        (FIXTURES / f"{name}.json").write_text(json.dumps(data))
        return data

    return write
