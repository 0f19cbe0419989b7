"""scripts/pins/add.py, pointed at a site of the test's own and at a copy of the pins."""

import json
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.website import serving

PROJECT = Path(__file__).parents[2]


@pytest.fixture
def vendors(tmp_path, capsys):
    main = runpy.run_path(str(PROJECT / "scripts/pins/add.py"))["main"]
    binaries = tmp_path / "binaries"
    binaries.mkdir()
    for path in (PROJECT / "engines/binaries").iterdir():
        shutil.copyfile(path, binaries / path.name)

    def publish(path, content):
        (file := tmp_path / "site" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def add(release, expect=0):
        before = {path: path.read_bytes() for path in binaries.iterdir()}
        status = main([release])
        said = "".join(capsys.readouterr())
        assert status == expect, said
        assert not status or before == {path: path.read_bytes() for path in binaries.iterdir()}
        return said

    with serving(tmp_path / "site") as site:
        names = main.__globals__
        names.update(BINARIES=binaries, MARIADB=site, MYSQL=site, PERCONA=site, MYSQL_KEY=f"{site}/key")
        yield SimpleNamespace(
            site=site,
            names=names,
            publish=publish,
            add=add,
            pins=lambda family: json.loads((binaries / f"{family}.json").read_text()),
        )
