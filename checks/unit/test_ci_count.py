""".ci/run's count, on what pytest really prints."""

import subprocess
import sys
from pathlib import Path

import pytest

COUNT = Path(__file__).parents[2] / ".ci/count.sh"
TESTS = """
import pytest
def test_passing(): assert True
@pytest.mark.parametrize("reason", {!r})
def test_skipping(reason): pytest.skip(reason)
"""


@pytest.mark.parametrize(
    ("reasons", "shared", "counts"),
    [
        (["needs chromium"], True, "1 1 0"),
        (["mysql-9.7.4 has gone: Debian sid no longer has libc6\n  second line"] * 2 + ["needs root"], True, "1 1 2"),
        (["set INNOBENCH_SHARED"], True, "1 1 0"),
        (["set INNOBENCH_SHARED"], False, "1 0 1"),
    ],
)
def test_only_an_expected_skip_is_no_failure(tmp_path, monkeypatch, reasons, shared, counts):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INNOBENCH_SHARED", str(tmp_path if shared else tmp_path / "absent"))
    Path("test_it.py").write_text(TESTS.format(reasons))
    with Path("log").open("w") as log:
        subprocess.run([sys.executable, "-m", "pytest", "-q", "-ra"], stdout=log, check=True)
    script = f'source {COUNT}; count 0 log >&2; echo "$passed $failed $skipped"'
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True).stdout.strip() == counts
