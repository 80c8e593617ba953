from hypothesis import given
from hypothesis import strategies as st

from probewidgets.models.grouping import batches


@given(st.lists(st.integers(1, 600), max_size=40), st.integers(1, 300), st.integers(0, 9000))
def test_each_prompt_is_in_one_batch_that_fits(lengths, max_tokens, room):
    groups = batches(lengths, max_tokens, room)
    assert sorted(row for group in groups for row in group) == list(range(len(lengths)))
    for group in groups:
        longest = max(lengths[row] for row in group)
        assert len(group) == 1 or len(group) * (longest + max_tokens) <= room


def test_like_prompts_share_a_batch_and_a_long_one_goes_alone():
    assert sorted(batches([30, 400, 35, 31], 32, 10_000)) == [[0, 3, 2], [1]]
