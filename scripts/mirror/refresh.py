"""Rewrites the locks of the mirror package set from modules/mirror/wanted.toml. It needs only the standard library."""

import json
import re
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

SCRIPTS = Path(__file__).resolve().parent
MIRROR = SCRIPTS.parent.parent / "modules" / "mirror"
LIBRARY = re.compile(r"(?!.*-(perl|common|data|config|bin|modules.*|runtime)$)(lib|zlib)")

Package = dict[str, str]
Wish = dict[str, Any]


def fail(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)


def run(*command: str | Path, folder: str | None = None, lines: str | None = None) -> str:
    done = subprocess.run(command, input=lines, capture_output=True, text=True, cwd=folder, check=False)
    if done.returncode:
        said = (done.stderr or done.stdout).removeprefix("error: ").strip().splitlines()
        fail("\n  ".join(said[-12:]))
    return done.stdout


def client(*arguments: str, folder: str | None = None) -> str:
    return run("bash", SCRIPTS / "clients.sh", *arguments, folder=folder)


@cache
def debian_index(suite: str) -> dict[str, dict[str, str]]:
    client("apt-get", suite, "update", "--error-on=any")
    paragraphs = client("apt-cache", suite, "dumpavail").strip().split("\n\n")
    field = re.compile(r"^(Package|Version|Architecture|SHA256|Depends|Pre-Depends): (.*)$", re.MULTILINE)
    return {entry["Package"]: entry for entry in (dict(field.findall(paragraph)) for paragraph in paragraphs)}


def solve_debian(suite: str, names: list[str], without: list[str]) -> list[Package]:
    index, chosen, queue = debian_index(suite), {}, list(names)
    while queue:
        name = queue.pop()
        if name in chosen or name in without:
            continue
        if name not in index:
            fail(f"Debian {suite} has no package {name}\n  Correct modules/mirror/wanted.toml.")
        entry = index[name]
        version, build = entry["Version"], entry["Architecture"]
        file = re.sub(r"[^\w.+-]", "_", f"{name}_{version}_{build}.deb")  # what a store path may be called
        chosen[name] = {"name": name, "version": version, "build": build, "file": file, "sha256": entry["SHA256"]}
        for dependency in f"{entry.get('Depends', '')},{entry.get('Pre-Depends', '')}".split(","):
            real = [word for word in re.findall(r"(?:^|\|)\s*([\w.+-]+)", dependency) if word in index]
            queue += filter(LIBRARY.match, real[:1])
    return list(chosen.values())


def solve_source(suite: str, wanted: str) -> Package:
    name, _, asked = wanted.partition("=")
    client("apt-source", suite, "update", "--error-on=any")
    offered = client("apt-source", suite, "source", "--only-source", "--tar-only", "--print-uris", "-qq", wanted)
    if not (found := re.search(r"(\S+\.orig\.tar\.[gx]z) \d+ SHA256:(\w+)", offered.replace("'", " "))):
        fail(f"the source package {wanted} holds no archive of the vendor\n  Correct modules/mirror/wanted.toml.")
    version = asked or re.findall(r"_(.*)\.orig", found[1])[0]
    return {"name": name, "version": version, "build": "source", "file": found[1], "sha256": found[2]}


def solve_conda(specifications: list[str], without: list[str]) -> list[Package]:
    actions = json.loads(client("conda", "--dry-run", "--json", *specifications))["actions"]
    # conda itself gives hashes only for what it would download.
    records = {record["name"]: record for record in actions["LINK"] + actions.get("FETCH", [])}
    return [
        {"name": name, "version": r["version"], "build": r["build"], "file": r["fn"], "sha256": r["sha256"]}
        for name, r in records.items()
        if name not in without
    ]


def folder_hash(name: str, source: str, packages: list[Package]) -> str:
    """The hash of a folder with all the files, which is how plain Nix downloads them. The seed gets its own too."""
    fields = ("name", "version", "build", "file", "sha256")
    lines = "\n".join(" ".join([name, source, *(package[field] for field in fields)]) for package in packages)
    with tempfile.TemporaryDirectory() as folder:
        run("bash", SCRIPTS / "download.sh", folder=folder, lines=lines)
        if name == "seed":
            packages[0]["narHash"] = run("nix-hash", "--type", "sha256", Path(folder, packages[0]["file"])).strip()
        return run("nix-hash", "--type", "sha256", folder).strip()


def solve(name: str, wanted: dict[str, Wish]) -> dict[str, Any]:
    wish = wanted[name]
    main = wish.get("server") or wish.get("source")
    names, without = wish.get("packages") or [main], wish.get("without", [])
    if "source" in wish:
        packages = [solve_source(wish["suite"], wish["source"])]
    elif "suite" in wish:
        packages = solve_debian(wish["suite"], names, without)
    elif "beside" in wish:
        lower = json.loads((MIRROR / "locks" / f"{wish['beside']}.json").read_text())["packages"]
        pinned = [f"{p['name']}=={p['version']}={p['build']}" for p in lower]
        left_out = without + wanted[wish["beside"]]["without"] + [p["name"] for p in lower]
        packages = solve_conda(names + pinned, left_out)
    else:
        packages = solve_conda(names, without)
    if wish.get("alone"):
        packages = [package for package in packages if package["name"] in (one.split("=")[0] for one in names)]
    lock = {"suite": wish["suite"]} if "suite" in wish else {}
    if "server" in wish or wish.get("under_engines"):
        lock["narHash"] = folder_hash(name, wish.get("suite", "conda-forge"), packages)
    if main:
        server = next(p for p in packages if p["name"] == main.split("=")[0])
        lock |= {"family": name.split("-")[0], "version": re.findall(r"\d+\.\d+\.\d+", server["version"])[0]}
    return lock | {"packages": sorted(packages, key=lambda package: package["name"])}


def render(lock: dict[str, Any]) -> str:
    """One package a line, so that a diff shows what moved."""
    head = "".join(f'  "{key}": "{value}",\n' for key, value in lock.items() if key != "packages")
    lines = ",\n".join(f"    {json.dumps(package)}" for package in lock["packages"])
    return f'{{\n{head}  "packages": [\n{lines}\n  ]\n}}\n'


def main(names: list[str]) -> None:
    wanted = tomllib.loads((MIRROR / "wanted.toml").read_text())
    wanted |= wanted.pop("engines") | wanted.pop("sources")
    if unknown := [name for name in names if name not in wanted]:
        fail(f"there is no lock {unknown[0]}\n  Choose from: {', '.join(wanted)}.")
    for name, wish in wanted.items():
        if names and name not in names and wish.get("beside") not in names:
            continue
        path = (
            MIRROR
            / "locks"
            / ("engines" if "server" in wish else "sources" if "source" in wish else "")
            / f"{name}.json"
        )
        text = render(solve(name, wanted))
        changed = not path.exists() or path.read_text() != text
        if changed:
            path.write_text(text)
        print(f"{name}: {'rewritten' if changed else 'unchanged'}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}\n  Refresh locks in a checkout that you may write to.")
