from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.suite import tiers
from innobench.util import units


@pytest.mark.parametrize("text", ["2G", "2g", "2GB", "2 GiB", " 2 gb ", "2048M", "2.0G", 2**31])
def test_sizes_in_every_spelling(text):
    assert units.parse_size(text) == 2**31


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90s", 90),
        ("15M", 900),
        ("1h 30m", 5400),
        ("2 min", 120),
        (7, 7),
        ("50ms", 0.05),
        ("1d12h", 129600),
        ("2 days", 172800),
    ],
)
def test_durations(text, seconds):
    assert units.parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "-1", "2,5G", "1e3", "5us", "G", "2 2", "nan", "\u0663", True])
@pytest.mark.parametrize("parse", [units.parse_size, units.parse_duration, units.parse_percent])
def test_doubtful_values_are_refused_with_an_example(parse, text):
    with pytest.raises(ValueError, match="write it like"):
        parse(text)


@given(st.integers(0, 2**20), st.integers(0, 30))
def test_an_exact_size_reads_back(count, shift):
    assert units.parse_size(units.exact_size(count << shift)) == count << shift


@given(st.integers(0, 3600))
def test_a_short_duration_reads_back(seconds):
    assert units.parse_duration(units.format_duration(seconds)) == seconds


@given(st.text("0123456789/%. GMiBk", max_size=8))
def test_a_tier_has_one_spelling(text):
    with suppress(ValueError):
        tier = tiers.normalise(text)
        assert tiers.normalise(tier) == tier
        assert tiers.wanted_bytes(tier, 2**60) > 0


def test_a_share_is_of_the_dataset():
    assert tiers.normalise("50%") == tiers.normalise("2 / 4") == "1/2"
    assert tiers.wanted_bytes("4/3", 300) == 400
