"""Tables, colour and the progress bar on a real pseudo-terminal, and plain lines in a pipe."""

import re
import threading
import time
from functools import partial

import pytest

from innobench.campaign.progress import Progress
from innobench.cli.compare import compare
from innobench.model.cell import Cell
from innobench.util.terminal import Line, Table, plain, show
from support.synthetic import contender, grid, write_campaign
from support.terminal import STYLE, on_terminal

HOSTILE = "[bold]a[/x]:smile:\x1b[2J"
HEADER = ["pool", "threads", "contender", "TPS", "ratio [interval]", "verdict", "p95 ms", "verdict"]
ROW = ["244M", "16", "mariadb-10.11.18", "433.7", "0.735 [0.639, 0.845]", "inconclusive", "58.1", "slower"]
TABLE = Table("title", [HEADER, ROW], ">><><<><", keys=3, elastic=2)


@pytest.fixture
def shown(monkeypatch):
    return lambda *blocks, **terminal: on_terminal(monkeypatch, "stdout", partial(show, blocks), **terminal)


def test_compare_is_coloured_on_a_terminal_and_plain_in_a_pipe(tmp_path, monkeypatch, capsys):
    cells = grid({"mysql-8.4.0": {1: [100, 101, 99]}, "mysql-8.4.2": {1: [50, 51, 49.5]}})
    for cell in cells[3:]:
        cell.contender = contender("mysql-8.4.2", HOSTILE)
    write_campaign(tmp_path, cells)
    coloured = on_terminal(monkeypatch, "stdout", partial(compare, tmp_path))
    monkeypatch.setenv("FORCE_COLOR", "1")
    compare(tmp_path)
    piped = capsys.readouterr().out
    assert "\x1b[31mslower" in coloured and "\x1b" not in piped
    assert STYLE.sub("", coloured).split() == piped.split()
    assert "[bold]a[/x]:smile:?[2J is slower than" in piped


@pytest.mark.parametrize("env", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_colour_can_be_refused(shown, env):
    assert "\x1b" not in shown(TABLE, [Line("an answer", "bold red")], **env)


def test_a_label_is_neither_markup_nor_a_verdict(shown):
    text = shown(Table(HOSTILE, [["contender"], [HOSTILE], ["slower"]], "<"))
    assert text.count("[bold]a[/x]:smile:?[2J") == 2 and "\x1b[31m" not in text


@pytest.mark.parametrize("columns", [120, 90, 80, 70])
def test_a_narrow_terminal_gets_every_cell_whole(shown, columns):
    text = STYLE.sub("", shown(TABLE, [Line("word " * 40)], columns=columns))
    assert max(map(len, text.splitlines())) <= columns
    assert all(cell in text for cell in ROW)
    assert text.count("contender") == (1 if columns >= 90 else 2)


def test_a_command_is_never_broken(shown):
    command = f"`innobench audit '{'long folder/' * 12}'`"
    advice = [Line(f"To see what was unequal, and before you act on this, run {command}.")]
    assert command in shown(advice, columns=60) and command in plain([advice])


@pytest.mark.parametrize("columns", [50, 40, 5])
def test_a_tiny_terminal_loses_no_digit(shown, columns):
    text = STYLE.sub("", shown(TABLE, columns=columns))
    assert "…" not in text and all(text.count(digit) >= "".join(ROW).count(digit) for digit in "0123456789")


@pytest.fixture
def clock(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


def measuring(clock, step="measuring"):
    threads, progress = threading.active_count(), Progress()
    progress.expect(6, 12, 600)
    progress.step(step, minor=True)
    for tick in range(1000):
        clock[0] += 0.01
        progress.live(tick // 100, 10, 1234)
    progress.warn_once("[red]odd")
    assert threading.active_count() == threads
    progress.close()


def test_the_bar_has_no_thread_and_is_drawn_about_once_a_second(monkeypatch, clock):
    text = on_terminal(monkeypatch, "stderr", partial(measuring, clock, HOSTILE))
    assert 10 <= text.count("1,234 TPS") <= 16 and "━" in text
    assert "[bold]a[/x]:smile:?[2J 9/10s" in text and "warning: [red]odd\n" in STYLE.sub("", text)
    assert text.endswith("\r\x1b[K") and "\x1b[?25l" not in text


@pytest.mark.parametrize(("columns", "env"), [(80, {}), (30, {"NO_COLOR": "1"}), (80, {"TERM": "dumb"})])
def test_the_bar_stays_on_one_line_and_keeps_what_is_happening(monkeypatch, clock, columns, env):
    text = on_terminal(monkeypatch, "stderr", partial(measuring, clock, "long label " * 9), columns=columns, **env)
    assert bool(STYLE.search(text)) == (not env) and ("\x1b" in text) == ("TERM" not in env)
    drawn = re.split("[\r\n]", STYLE.sub("", text).replace("\x1b[K", ""))
    assert max(map(len, drawn)) < columns and any(line.endswith("1,234 TPS") for line in drawn)


def test_a_flood_of_steps_is_thinned_out(monkeypatch, clock):
    def flood():
        progress = Progress()
        for _ in range(1000):
            progress.step("checking", minor=True)

    assert 1 <= on_terminal(monkeypatch, "stderr", flood).count("checking") <= 8


def finish(progress, label, threads, outcome, *, status="ok", last=False):
    place = {"scenario": "rw-local", "workload": "w", "buffer_pool_bytes": 1, "tier": "1G", "repeat": 1}
    cell = Cell(id="x", contender=label, threads=threads, status=status, **place)
    progress.advance(50, cells=1)
    progress.finished(
        cell, label, lambda _, level=True, **__: "one cell" if level else "1G, repeat 1", outcome, last=last
    )


def told(capsys):
    return [re.sub(r", [^,]* left", "", line) for line in capsys.readouterr().err.splitlines()]


def test_a_log_gets_one_plain_line_for_the_cells_of_the_same_servers(capsys):
    progress = Progress()
    progress.expect(0, 12, 600)
    progress.step("settling", minor=True)
    for threads in (1, 4):
        for label in ("a", "b"):
            finish(progress, label, threads, f"{threads}.0 TPS", last=(label, threads) == ("b", 4))
    assert told(capsys) == ["[ 4/12] 1G, repeat 1, 1 / 4 threads: a (1.0 / 4.0 TPS), b (1.0 / 4.0 TPS)"]


def test_a_failure_is_told_at_once_and_no_figure_waits_long_or_is_lost(capsys, clock):
    progress = Progress()
    finish(progress, "a", 1, "1.0 TPS")
    finish(progress, "a", 4, "failed: it died", status="failed")
    assert told(capsys) == ["1G, repeat 1, 1 thread: a (1.0 TPS)", "one cell: failed: it died"]
    finish(progress, "a", 8, "8.0 TPS")
    clock[0] += 31
    progress.live(31, 900)
    assert told(capsys) == ["1G, repeat 1, 8 threads: a (8.0 TPS)"]
    finish(progress, "a", 16, "16.0 TPS")
    progress.close()
    assert told(capsys) == ["1G, repeat 1, 16 threads: a (16.0 TPS)"]
