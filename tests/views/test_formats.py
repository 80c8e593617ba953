import json

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from probewidgets.views import static
from probewidgets.views.cases import MAX_TEXT, cases_json
from probewidgets.views.view import encode
from tests.views.conftest import FIXTURES


def test_a_long_response_keeps_its_start_and_its_end():
    frame = pd.DataFrame({"id": ["a"], "response": ["start" + "x" * 10**6 + "end"]})
    [row] = cases_json(frame, 10)["rows"]
    assert row["response"].startswith("start") and row["response"].endswith("end")
    assert len(row["response"]) < MAX_TEXT + 100


def test_values_that_json_lacks_become_plain():
    values = [np.float32(0.5), np.int64(3), np.nan, np.float32("inf"), np.array([np.nan]), pd.NA]
    assert encode(values) == b"[0.5,3,null,null,[null],null]"


@given(st.floats(0, 1))
def test_only_none_and_all_read_as_such(share):
    assert (static.percent(share) in {"0%", "0.0%"}) == (share == 0)
    assert (static.percent(share) in {"100%", "100.0%"}) == (share == 1)


def test_a_half_is_rounded_up_and_a_small_sum_keeps_its_digits():
    assert static.percent(5 / 8) == "63%"
    sums = {0: "$0.00", 0.0000341: "$0.000034", 0.05: "$0.050", 1234.5: "$1,234.50"}
    assert {amount: static.dollars(amount) for amount in sums} == sums

    # The kit's own formats are checked against these.
    shares = [[n / 2000, static.percent(n / 2000)] for n in range(2001)]
    FIXTURES.mkdir(exist_ok=True)
    (FIXTURES / "formats.json").write_text(json.dumps({"shares": shares, "sums": [*sums.items()]}))
