"""Properties of the report's small parts."""

import base64
import colorsys
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from innobench.analysis.profiles import read_stacks
from innobench.model.families import FAMILIES
from innobench.report import commands, flame, markdown, packing, palette, words
from innobench.report.document import Claims, Table
from innobench.util.text import listing
from innobench.util.units import GIB
from support.reports import blocks, document
from support.synthetic import MISSING, Measured, write_campaign


@given(st.lists(st.floats(1e-5, 1e13) | st.sampled_from([0.0, np.nan]), min_size=1))
def test_packing_keeps_values_zeros_and_gaps(values):
    codes = np.frombuffer(base64.b64decode(packing.pack(np.array(values))), "<u2").astype(float)
    restored = np.select([codes == 0, codes == 1], [np.nan, 0], np.exp((codes - packing.UNITY) / packing.STEPS))
    assert restored == pytest.approx(values, rel=4e-4, nan_ok=True)


@given(st.dictionaries(st.integers(0, 10**9), st.floats(0, 1e6), min_size=1), st.integers(1, 30))
def test_thinning_fits_and_keeps_the_worst_latency(samples, most):
    seconds, values = np.array(list(samples), dtype=float), np.array(list(samples.values()))
    _, _, points = packing.thin(seconds, values, most, peaks=True)
    assert len(points) <= most
    assert np.nanmax(points) == values.max()


def test_a_second_that_was_not_printed_is_a_gap():
    first, step, points = packing.thin(np.array([1.0, 2, 3, 5]), np.array([7.0, 0, 9, 8]), 100)
    assert (first, step) == (1, 1)
    assert points == pytest.approx([7, 0, 9, np.nan, 8], nan_ok=True)


@given(st.sets(st.integers(0, 500)), st.integers(1, 20))
def test_no_stall_is_lost(seconds, most):
    ranges = packing.stretches(sorted(seconds), most)
    covered = {second for first, last in ranges for second in range(first, last + 1)}
    assert len(ranges) <= most and covered >= seconds
    assert covered == seconds or len(seconds) > most


@given(st.lists(st.tuples(st.text("ab; ", max_size=8), st.integers(-1, 50))), st.integers(1, 40))
def test_each_frame_rests_on_its_caller(stacks, most):
    frames = flame.layout(read_stacks("".join(f"{stack} {count}\n" for stack, count in stacks)), most)
    assert sum(frame.width for frame in frames[:1]) == sum(count for s, count in stacks if s.strip() and count > 0)
    for frame in frames[1:]:
        callers = [one for one in frames if one.depth == frame.depth - 1]
        assert any(one.start <= frame.start and frame.start + frame.width <= one.start + one.width for one in callers)


@given(st.text("a1 _*`[]()<>!#&;|~\\-+=.:/\n", min_size=1).filter(str.strip))
def test_markdown_text_stays_text(text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    opening, inline, _ = parser.parse(markdown.literal(text))
    assert opening.type == "paragraph_open"
    assert [(token.type, token.content) for token in inline.children] == [("text", " ".join(text.split()))]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (
            "Run `innobench report --literals`, or give `--with-inputs`.",
            ["innobench report --literals", "--with-inputs"],
        ),
        ("`audit` lists them, and `pip install .` is enough.", ["audit", "pip install ."]),
        ("Add `sql_mode = ''` and `skip_log_bin` under [mysqld].", ["sql_mode = ''", "skip_log_bin"]),
        ("Your my.cnf has `skip-innodb`. Write `log_bin` in its place.", ["skip-innodb", "log_bin"]),
        ("Write `rank`, with backticks. Write `import`, with backticks.", []),
        ("SELECT `run`, `order date` FROM `history` JOIN `shop`.`audit` ON `a` = `b`", []),
        ("Table `history` has a column `report`.", []),
    ],
)
def test_commands_become_code_and_sql_names_keep_their_backticks(text, found):
    parts = list(commands.pieces(text))
    assert [part for part, is_command in parts if is_command] == found
    assert "".join(f"`{part}`" if is_command else part for part, is_command in parts) == text
    [inline] = MarkdownIt("commonmark").parseInline(markdown.literal(text))
    assert [token.content for token in inline.children if token.type == "code_inline"] == found


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_keeps_one_hue_and_it_is_not_red(family):
    shades = [palette.shade(family, place, 6) for place in range(6)]
    hues = [360 * colorsys.rgb_to_hsv(*bytes.fromhex(shade[1:]))[0] for shade in (*shades, FAMILIES[family].colour)]
    assert len(set(shades)) == 6
    assert max(hues) - min(hues) < 2 and 30 < hues[0] < 300


def test_numbers_read_naturally():
    assert [words.number(value) for value in (13385.2, 93.456, 0.01234, 0, None)] == [
        "13,385",
        "93.5",
        "0.0123",
        "0",
        "–",
    ]
    assert [words.change(ratio) for ratio in (1.5, 0.996)] == ["+50%", "−0.4%"]
    assert [words.bounds(0.9, high, words.change) for high in (1.2, 4e5)] == ["−10% to +20%", words.GAP]
    assert listing("abcdef", 3) == "a, b, c and 3 more"


_CELLS = st.dictionaries(
    st.tuples(
        st.sampled_from(["mysql-8.0.33", "mysql-8.4.2", "mariadb-10.11.18"]),
        st.sampled_from([1, 4]),
        st.sampled_from([1, 2]),
        st.sampled_from([GIB, 2 * GIB]),
        st.sampled_from(["rw-local", "rw-local", "ro-local", "rw-network"]),
        st.sampled_from([None, None, None, 50]),
    ),
    st.sampled_from([None, MISSING, 0.0]) | st.floats(0.5, 1e6),
    min_size=6,
    max_size=24,
)


@settings(max_examples=settings().max_examples // 5)
@given(_CELLS)
def test_any_patchwork_of_cells_reads_as_sentences(tmp_path_factory, cells):
    measured = [Measured(name, tps, *place, rate=rate) for (name, *place, rate), tps in cells.items()]
    report = document(write_campaign(tmp_path_factory.mktemp("patchwork"), measured))
    everything = [block for section in report.sections for block in section.blocks]
    texts = [claim.text for block in blocks(everything, Claims) for claim in block.claims]
    assert all(text.endswith(".") for text in texts)
    for table in blocks(everything, Table):
        assert all(len(row.cells) == len(table.columns) for row in table.rows)
        texts += [cell for row in table.rows for cell in row.cells]
    assert not re.search(r"\b(nan|inf|None\b(?! is))\b|  ", "|".join(texts))


@pytest.mark.parametrize(
    ("of_runs", "text"),
    [
        (["disk", "disk"], "disk"),
        (["none", "disk", "none"], "disk in 1 of 3 runs"),
        (["host CPU", "disk", "disk"], "disk in 2 of 3 runs and host CPU in 1 of 3 runs"),
        (["unknown", "none"], "none"),
        (["unknown"], words.GAP),
    ],
)
def test_runs_that_disagree_on_the_bottleneck_are_counted(of_runs, text):
    assert words.bottlenecks(of_runs) == text
