"""A user's own files, under the names that innobench also uses, and a way to tell that none was touched."""

import io
import json
import os
import stat

import pandas as pd
from matplotlib.figure import Figure

STORE_PATH = f"/nix/store/{'0' * 32}-mine"
FILES = {
    "shop.sql": "CREATE TABLE customers (id INT);\n",
    "slow.log": "# Time: 2026-01-01T00:00:00Z\nSELECT 1;\n",
    "prod.cnf": "[mysqld]\nmax_connections = 900\n",
    "notes.md": "# My notes\n\n- **Source:** Written by innobench, and then by me.\n",
    "index.html": '<!doctype html>\n<html lang="en">\n<head>\n<title>About innobench</title>\n</head>\n',
    "customers.csv": "scenario,workload,contender,tps\nmine,mine,mine,1\n",
    "data.json": '[\n{"id": 1, "name": "Alice"}\n]\n',
}
# Each is one folder, which looks a little like the work of innobench.
FOLDERS = {
    "site": ["manifest.json", "source/index.js", "inputs/form.js"],
    "thesis": [".staging/chapter.tex", "source/thesis.tex", "inputs/draft"],
    "staged": [".staging/draft", ".lock"],
    "schema": ["schema.json"],
    "survey": ["answer.json"],
}
DISK = [
    *("snapshots/2026-01-01/dump.sql", "snapshots/lvm/snapshot.json", "snapshots/lvm/data/ibdata1", "snapshots/list"),
    *("snapshots/prepared_2026/dump.sql.gz", "snapshots/input-files/dump.sql"),
    *("servers/db1/tmp/sort", "servers/db1/my.cnf", "servers/0123456789ab/tmp/sort", "servers/0123456789ab/data/x.ibd"),
    *("reports/june.json", f"reports/{'0' * 32}.json", "roots/notes.txt", "overhead-2026/notes.txt"),
]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def chart():
    buffer = io.BytesIO()
    Figure(figsize=(1, 1)).savefig(buffer, format="png", dpi=120)
    return buffer.getvalue()


def surround(home):
    """Fill `home`. Its folder `disk` is one that a user might give as --data-dir, or as the cache."""
    for name, text in FILES.items():
        write(home / name, text)
    pd.DataFrame({"scenario": ["mine"], "tps": [1.0]}).to_parquet(home / "x.parquet", engine="fastparquet")
    nested = [f"{folder}/{name}" for folder, names in FOLDERS.items() for name in names]
    for name in [*nested, *(f"disk/{name}" for name in DISK), "new.draft", ".lock"]:
        write(home / name, json.dumps({"name": name}))
    write(home / "new-figures/10-my-chart.png", chart())
    (home / "link.html").symlink_to("shop.sql")
    (home / "dangling.html").symlink_to("unmounted/report.html")
    (home / "disk/snapshots/elsewhere").symlink_to(home / "thesis")
    (home / "disk/servers/elsewhere").symlink_to(home / "disk/servers/db1")
    (home / "disk/roots/result").symlink_to(STORE_PATH)
    (home / "disk/roots/mysql-8.0").symlink_to(home / "site")
    return home


def state(home):
    """All that can be changed about each entry. A folder's time changes with any new entry, so it is left out."""
    found = {}
    for folder, folders, files in os.walk(home):
        for path in (home / folder / name for name in [*folders, *files]):
            facts = path.lstat()
            content = (path.read_bytes(), facts.st_mtime_ns) if stat.S_ISREG(facts.st_mode) else None
            found[path] = (facts.st_ino, facts.st_mode, facts.st_uid, facts.st_gid, content)
    return found


def touched(before, home):
    after = state(home)
    return [path for path, facts in before.items() if after.get(path) != facts]
