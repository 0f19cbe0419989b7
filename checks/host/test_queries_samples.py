"""The sample slow logs from the tests of Percona's go-mysql, which are not shipped."""

import os
import re
from pathlib import Path

import pytest

from innobench.load.logs.log import entries


def test_every_entry_that_is_a_statement_is_read():
    logs = sorted(Path(os.environ.get("INNOBENCH_SHARED", "../shared")).glob("data/slow-logs/*.log"))
    if not logs:
        pytest.skip("Percona's samples are not shipped; set INNOBENCH_SHARED to a folder with data/slow-logs")
    for log in logs:
        text = log.read_bytes()
        heads, commands = (len(re.findall(sign, text)) for sign in (rb"# Query_time:", rb"administrator command:"))
        found = [entry.text for entry in entries(log)]
        assert len(found) == heads - commands, log.name
        assert not [one for one in found if one.startswith((b"#", b"use ", b"SET timestamp"))], log.name
