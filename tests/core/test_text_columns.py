"""Text columns behave alike on every supported pandas."""

import re
from pathlib import Path

import pandas as pd
import pytest

import probewidgets
from probewidgets.core.frames import TEXT, values_of


@pytest.mark.parametrize("dtype", [object, "float64", "Float64", "category"])
def test_a_missing_value_stays_missing(dtype):
    texts = pd.Series([1.5, None], dtype=dtype).astype(TEXT)
    assert values_of(texts) == ["1.5", None]
    assert (texts == "1.5").to_numpy().tolist() == [True, False]


def test_no_code_asks_pandas_for_str_or_sets_its_options():
    unsafe = re.compile(
        r"""(astype\(|dtype ?==? ?)("str"|str\b)|astype\(\{.*: "str"|"""
        r"""dtypes\(.*"str"|pd\.(set_option|options\.)"""
    )
    found = [
        f"{path}:{number}"
        for path in Path(probewidgets.__file__).parent.rglob("*.py")
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if unsafe.search(line)
    ]
    assert not found, 'On pandas 2, "str" turns None into "None". Use core.frames.TEXT.'
