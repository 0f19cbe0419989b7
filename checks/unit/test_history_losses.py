"""When `history` fails, when it cannot tell, and how a loss is accepted."""

import json
import re
import shlex
import shutil

import numpy as np
import pytest

from innobench.jobs.history.accepted import NAME, Accepted
from innobench.jobs.history.changes import history_of
from innobench.jobs.history.model import Acceptance
from innobench.model.engine import Closure
from innobench.util.errors import InputError
from support.command import invoke
from support.nights import in_memory, simulated, write_night
from support.synthetic import contender

BASE, PATCHED, OTHER = (contender("mysql-8.4.2", label) for label in ("base", "patched", "other"))


def steps(*levels, nights=4):
    return [level for level in levels for _ in range(nights)]


def judged(*points, accepted=(), noise=0.005, seed=1):
    """Each point has its speed in each night."""
    speeds = np.array(points, dtype=float).T[:, None, :]
    figures = speeds * simulated(np.random.default_rng(seed), nights=len(speeds), noise=noise, shape=speeds.shape[1:])
    return history_of(in_memory(figures), ["tps"], accepted=Accepted(loss=list(accepted)))


def write(root, courses, first=0, **keys):
    """`courses` has each contender with its speed in each night. With 0, it is not in that campaign."""
    for night, speeds in enumerate(zip(*(speeds for _, speeds in courses), strict=True), first):
        present = [(who, speed) for (who, _), speed in zip(courses, speeds, strict=True) if speed != 0]
        write_night(root, night, present, **keys)
    return root


def history(*arguments, expect):
    done = invoke("history", *arguments, "--json")
    assert done.exit_code == expect, done.exception or done.output
    return json.loads(done.stdout), " ".join(done.stderr.split())


def follow_advice(root, reason, *, expect):
    """Run the command that `history` prints, as a shell would read it."""
    [command] = re.findall(r"^ +innobench history (.*) WHY$", invoke("history", root, "--json").stderr, re.MULTILINE)
    return history(*shlex.split(command), reason, expect=expect)


@pytest.mark.parametrize(
    ("points", "standing"),
    [
        ([steps(1, 0.6, 0.63)], [("4", [0.63])]),
        ([[*steps(1, 1, 0.6), 0.63]], [("8", [0.63])]),
        ([steps(1, 0.6, 0.9)], [("4", [0.9])]),
        ([steps(1, 0.6, 1)], []),
        ([steps(1, 0.6, 0.8, 1.2)], []),
        ([steps(1, 0.6, 1, 0.8)], [("12", [0.8])]),
        ([steps(1, 1.5, 1.2)], [("8", [0.8])]),
        ([steps(1, 0.6, 0.6), steps(1, 1, 2)], [("4", [0.6])]),
        ([steps(1, 0.9), steps(1, 2)], [("4", [0.9])]),
        ([steps(1, 0.6, 1), steps(1, 1, 1)], []),
        ([steps(1, 1), steps(1, 2)], []),
    ],
)
def test_a_loss_stands_at_its_point_until_it_is_made_good(points, standing):
    found = judged(*points)
    assert found.outcome == ("failed" if standing else "passed")
    assert [(loss.campaign, [point.ratio for point in loss.points]) for loss in found.losses] == [
        (campaign, pytest.approx(ratios, abs=0.015)) for campaign, ratios in standing
    ]


@pytest.mark.parametrize(
    "speeds",
    [
        [1, 0.6],
        [1, 1, 0.6],
        [1, 1, 1, 0.6],
        [1] + [0.6] * 20,
        [0.6, 0.6, 1, 1, 0.6],
        [1, 1, 1, 0.9],
        [1, 1.3, 0.8, 1.2, 0.85, 1.1, 0.6],
    ],
)
def test_a_large_drop_at_either_end_never_passes(speeds):
    found = judged(speeds)
    assert found.outcome != "passed" and found.open_losses


@pytest.mark.parametrize(
    ("later", "passes"),
    [([], True), ([0.6] * 9, True), ([0.7] * 4, True), ([0.5], False), ([0.5] * 9, False), (steps(1, 0.6), False)],
)
@pytest.mark.parametrize("nights", [1, 4])
def test_an_acceptance_covers_that_loss_and_no_further_one(nights, later, passes):
    entry = Acceptance(contender="mysql-8.4.2", since="8", through=str(7 + nights), reason="It syncs now")
    assert (judged([1] * 8 + [0.6] * nights + later, accepted=[entry]).outcome == "passed") == passes


@pytest.mark.parametrize("seed", range(6))
def test_noise_does_not_let_an_accepted_loss_grow(seed):
    entry = Acceptance(contender="mysql-8.4.2", since="5", reason="It syncs now")
    assert judged([1] * 5 + [0.8] + [0.7] * 4, accepted=[entry], noise=0.02, seed=seed).outcome != "passed"


@pytest.mark.parametrize(
    ("speeds", "passes"),
    [
        ([1] * 6 + [0.7, 0.7, 0.7, 1] * 3, False),
        ([1] * 4 + [0.7, 1] * 4, False),
        ([1] * 6 + [0.7, 0.7, 0.7, 1] * 2 + [1] * 3, True),
        ([1] * 6 + [0.7, 1], True),
        ([1, 0.99, 0.94, 0.96, 0.9, 0.92, 0.87, 0.88], False),
    ],
)
def test_a_loss_that_comes_and_goes_or_creeps_does_not_pass(speeds, passes):
    assert (judged(speeds).outcome == "passed") == passes


def test_no_night_in_a_folder_is_passed_over(tmp_path):
    root = write(tmp_path / "nights", [(BASE, [1000] * 5 + [800])])
    (tmp_path / "notes.txt").write_text("mine")
    for name, folder in (("newest", root / "night-5"), ("copy", root / "night-0"), ("backup", tmp_path / "notes.txt")):
        shutil.make_archive(root / name, "gztar", folder.parent, folder.name)
    (root / "night-5/manifest.json").unlink()
    assert "night-5 is not a result directory" in str(invoke("history", root, "--json").exception)
    shutil.rmtree(root / "night-5")
    found, _ = history(root, expect=1)
    assert [moment["name"] for moment in found["campaigns"]] == [*(f"night-{at}" for at in range(5)), "newest.tar.gz"]


def test_a_pattern_may_match_the_page_and_a_file_with_only_comments(tmp_path):
    write(tmp_path, [(BASE, steps(1000, 600))])
    (tmp_path / NAME).write_text("# Ask Operations first.\n")
    for _ in range(2):
        assert invoke("history", *tmp_path.iterdir(), "--out", tmp_path / "history.html").exit_code == 1
    follow_advice(tmp_path, "It syncs now", expect=0)


@pytest.mark.parametrize("options", [[], ["--no-baseline"]])
@pytest.mark.parametrize("loser", [0, 1])
def test_a_gain_of_one_contender_excuses_no_loss_of_another_even_of_the_baseline(tmp_path, loser, options):
    names = [BASE, PATCHED]
    courses = {loser: steps(1000, 600, 600, nights=3), 1 - loser: steps(1000, 1000, 1100, nights=3)}
    write(tmp_path, [(who, courses[at]) for at, who in enumerate(names)])
    found, said = history(tmp_path, *options, expect=1)
    assert f"{names[loser].label}@night-3" in {loss["id"] for loss in found["losses"]}
    assert f"A loss still stands on {names[loser].label}" in said


def test_a_slower_host_passes_and_is_said(tmp_path):
    found, _ = history(write(tmp_path, [(BASE, steps(1000, 600)), (PATCHED, steps(900, 540))]), expect=0)
    assert any("taken for a slower host" in note for note in found["notes"])


@pytest.mark.parametrize(
    ("base", "patched", "code"),
    [(1000, steps(1000, 600), 1), (600, steps(1000, 600), 3), (1000, [1000] * 2 + [600] * 6, 1)],
)
@pytest.mark.parametrize(
    "changed", [{"closure": Closure(path="/nix/store/new", nar_hash="")}, {"settings": {"doublewrite": True}}]
)
def test_a_change_of_the_baseline_hides_no_loss(tmp_path, base, patched, code, changed):
    write(tmp_path, [(BASE, [1000] * 4), (PATCHED, patched[:4])])
    write(tmp_path, [(contender("mysql-8.4.2", "base", **changed), [base] * 4), (PATCHED, patched[4:])], 4)
    found, _ = history(tmp_path, "--metrics", "tps", expect=code)
    assert [(loss["contender"], round(loss["points"][0]["ratio"], 1)) for loss in found["losses"]] == [("patched", 0.6)]


@pytest.mark.parametrize(
    ("base", "patched", "words"),
    [
        ([1000] * 7, [1000] * 4 + [None] * 3, "patched at every point: {}/night-6 has 2 failed cells of 2"),
        ([1000] * 4 + [None], [1000] * 5, "the baseline has no result beside it"),
        ([1000] * 5, [1000] * 4 + [0], "patched at every point: it is in no campaign after {}/night-3"),
        ([1000] * 4, [None] * 4, "It never had a result"),
        ([1000] * 3, [1000] * 3, "it has results in only 3 campaigns"),
    ],
)
def test_what_was_not_measured_is_unknown(tmp_path, base, patched, words):
    write(tmp_path / "nights", [(BASE, base), (PATCHED, patched)])
    done = invoke("history", tmp_path / "nights", "--out", tmp_path / "history.html")
    assert done.exit_code == 3
    for said in (done.stdout, (tmp_path / "history.html").read_text()):
        assert "".join(words.format(tmp_path / "nights").split()) in "".join(said.split())
        assert "The answer is unknown" in said and "No change was found" not in said


def test_a_metric_that_was_asked_for_must_be_there(tmp_path):
    write(tmp_path, [(BASE, [1000] * 4)])
    assert "no figure for server CPU" in history(tmp_path, "--metrics", "tps,server_cpu_ms_per_tx", expect=3)[1]


def test_a_rise_in_errors_stands_like_a_loss(tmp_path):
    write(tmp_path, [(BASE, [1000] * 4)], errors=5)
    write(tmp_path, [(BASE, [1000] * 2)], 4, errors=500)
    assert "Errors or retries: 33% of the attempts, up from 0.5%" in history(tmp_path, expect=1)[1]
    follow_advice(tmp_path, "Stricter isolation", expect=0)
    history(write(tmp_path, [(BASE, [1000])], 6, errors=2000), expect=1)


def test_the_printed_command_accepts_a_loss_and_a_further_one_fails_again(tmp_path):
    odd = contender("mysql-8.4.2", "it's $mine @home")
    root = write(tmp_path / "my nights", [(BASE, [1000] * 8), (odd, steps(1000, 600))])
    raw = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    reason = 'We sync <b>"each"</b>\\ commit\n[[loss]] ✓'
    found, said = follow_advice(root, reason, expect=0)
    assert {loss["accepted"]["reason"] for loss in found["losses"]} == {reason} and "Accepted loss" in said
    assert {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and path.name != NAME} == raw
    assert invoke("history", *root.iterdir(), "--out", tmp_path / "history.html").exit_code == 0
    assert "We sync &lt;b&gt;" in (tmp_path / "history.html").read_text()

    first = (root / NAME).read_text() + "# my comment"
    (root / NAME).write_text(first)
    write(root, [(BASE, [1000]), (odd, [500])], 8)
    history(root, expect=1)
    follow_advice(root, "And again", expect=0)
    assert (root / NAME).read_text().startswith(first)


def test_a_contender_or_a_point_can_be_retired_until_it_comes_back(tmp_path):
    write(tmp_path, [(BASE, [1000] * 4), (PATCHED, [1000] * 4), (OTHER, [1000] * 4)], threads=(4, 16))
    write(tmp_path, [(BASE, [1000]), (PATCHED, [1000])], 4, threads=(4, 16))
    assert "Retired: other at every point" in follow_advice(tmp_path, "End of life", expect=0)[1]
    write(tmp_path, [(BASE, [1000]), (PATCHED, [1000])], 5)
    assert "16 threads" in follow_advice(tmp_path, "Too slow", expect=0)[1]
    history(write(tmp_path, [(BASE, [1000]), (PATCHED, [1000]), (OTHER, [None])], 6), expect=3)


@pytest.fixture(scope="module")
def lossy(tmp_path_factory):
    return write(tmp_path_factory.mktemp("lossy"), [(BASE, steps(1000, 600, nights=3))])


@pytest.mark.parametrize(
    "content", [b"[mysqld]\nport = 3306\n", b"# My notes\n", b"\xff\xfe", b"SELECT 1;", b"[[loss]]\nsince = 'a'\n"]
)
def test_a_file_that_is_something_else_is_left_alone(lossy, tmp_path, content):
    (file := tmp_path / "mine").write_bytes(content)
    done = invoke("history", lossy, "--json", "--accepted", file, "--accept", "base@night-3", "--reason", "Because")
    assert isinstance(done.exception, InputError) and file.read_bytes() == content


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_another_editor_is_read_and_never_garbled(lossy, tmp_path, encoding):
    entry = "[[loss]]\r\ncontender = 'base'\r\nsince = 'night-3'\r\nreason = 'Because'\r\n"
    (file := tmp_path / "mine.toml").write_bytes(entry.encode(encoding))
    assert invoke("history", lossy, "--json", "--accepted", file).exit_code == 0
    file.write_bytes(notes := "# Notes\r\n".encode(encoding))
    done = invoke("history", lossy, "--json", "--accepted", file, "--accept", "base@night-3", "--reason", "Because")
    if encoding == "utf-16":
        assert "not in UTF-8" in done.exception.cause and file.read_bytes() == notes
    else:
        assert done.exit_code == 0


def test_an_accepted_loss_must_name_a_known_metric(lossy, tmp_path):
    (file := tmp_path / "mine.toml").write_text("[[loss]]\ncontender='a'\nsince='b'\nreason='c'\nmetrics=['p98']\n")
    assert "p95_ms" in str(invoke("history", lossy, "--json", "--accepted", file).exception)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--accept base@night-3", "need a reason"),
        ("--accept base@night-3 --reason WHY", "need a reason"),
        ("--reason x", "no effect"),
        ("--accept base@night-3 --accept base@night-4 --reason x", "Choose from: base@night-3."),
        ("--retire base --reason x", "no longer plan"),
        ("--accept base@night-3 --reason x --accepted {}/night-1/cells/a.toml", "would change the campaign"),
        (f"--out {{}}/{NAME}", "is the file of accepted losses"),
    ],
)
def test_mistakes_record_nothing(lossy, options, words):
    assert words in str(invoke("history", lossy, "--json", *options.format(lossy).split()).exception)
    assert not list(lossy.rglob("*.toml"))
