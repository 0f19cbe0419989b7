"""A sweep of the allocator. checks/host/test_settings_engines.py loads one into other engines."""

import json
from pathlib import Path

from innobench.results.reader import open_campaign
from support.command import export, innobench
from support.plans import brief_suite


def test_each_server_has_mapped_its_own_allocator_and_no_other(tmp_path):
    values, out = ["system", "jemalloc", "tcmalloc"], tmp_path / "out"
    said = innobench("run", *brief_suite(tmp_path), "--sweep", f"allocator={','.join(values)}", "--out", out).stdout
    assert " ".join(said.split()).count("No value of allocator is shown to be best") == 1
    rows = sorted((row["sweep"], row["sweep_value"], row["status"]) for row in export(out))
    assert rows == sorted(("allocator", value, "ok") for value in values)
    campaign = open_campaign(out)
    for start in campaign.starts.values():
        value = campaign.contenders[start.contender].sweep.value
        assert [value in Path(file).name for file in start.allocators] == ([] if value == "system" else [True])
        # MariaDB asks the library behind its malloc who it is.
        assert campaign.table(start, "variables.txt")["version_malloc_library"].startswith(value)
    differences = json.loads(innobench("audit", out, "--json").stdout)["differences"]
    assert [one["reason"] for one in differences if one["subject"] == "allocator"] == ["asked"]
