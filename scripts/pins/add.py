#!/usr/bin/env python3
"""Pins a vendor's binary tarball in engines/binaries/, by the checksum or the signature that the vendor publishes."""

import argparse
import hashlib
import http.client
import json
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

BINARIES = Path(__file__).resolve().parents[2] / "engines" / "binaries"

MARIADB = "https://archive.mariadb.org"
MYSQL = "https://cdn.mysql.com"
PERCONA = "https://downloads.percona.com/downloads"
MYSQL_KEY = "https://repo.mysql.com/RPM-GPG-KEY-mysql-2025"
MYSQL_FINGERPRINT = "BCA43417C3B485DD128EC6D4B7B3B788A8D3785C"

Pin = dict[str, str | list[str]]


class Refusal(Exception):
    """The cause, and then lines of advice."""


def download(url: str, target: Path) -> bool:
    """False if the site has no such file."""
    try:
        with urllib.request.urlopen(url, timeout=60) as answer, target.open("wb") as file:
            shutil.copyfileobj(answer, file)
            if answer.length:
                raise http.client.IncompleteRead(b"", answer.length)
    except (OSError, http.client.HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError) and error.code == 404:
            return False
        raise Refusal(f"cannot download {url}: {error}", "Check this machine's network and proxy.") from None
    return True


def digest_of(file: Path, algorithm: str) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, algorithm).hexdigest()


def not_published(urls: list[str]) -> Refusal:
    return Refusal("the vendor has none of these files", *urls, "Check the version.")


def from_checksums(candidates: dict[str, str], work: Path) -> Pin:
    """`candidates` has the address of each tarball that would do, and of the list that should have its SHA-256."""
    for url, checksums in candidates.items():
        if download(checksums, work / "checksums"):
            name = url.rpartition("/")[2]
            line = rf"^([0-9a-fA-F]{{64}})[ \t]+\*?(?:\S*/)?{re.escape(name)}[ \t]*$"
            text = (work / "checksums").read_text(encoding="utf-8-sig", errors="replace")
            found = {digest.lower() for digest in re.findall(line, text, re.MULTILINE)}
            if len(found) != 1:
                raise Refusal(f"{checksums} has {'more than one' if found else 'no'} SHA-256 for {name}")
            return {"urls": [url], "sha256": found.pop(), "hash_from": checksums}
    raise not_published(list(candidates.values()))


def mariadb(version: str, work: Path) -> Pin:
    folder = f"{MARIADB}/mariadb-{version}/bintar-linux-systemd-x86_64"
    return from_checksums({f"{folder}/mariadb-{version}-linux-systemd-x86_64.tar.gz": f"{folder}/sha256sums.txt"}, work)


def percona(version: str, work: Path) -> Pin:
    """The builds for these two releases of glibc expect OpenSSL 3, which is what engines are linked to."""
    folder = f"{PERCONA}/Percona-Server-{version.rpartition('.')[0]}/Percona-Server-{version}/binary/tarball"
    urls = [
        f"{folder}/Percona-Server-{version}-Linux.x86_64.glibc{glibc}{kind}.tar.gz"
        for kind in ("-minimal", "")
        for glibc in ("2.35", "2.34")
    ]
    return from_checksums({url: f"{url}.sha256sum" for url in urls}, work)


def check_signature(file: Path, signature: Path, work: Path) -> None:
    """gpg also succeeds with a key that has expired or was revoked, and then leaves out GOODSIG."""
    if not download(MYSQL_KEY, work / "key"):
        raise Refusal(f"Oracle's key is no longer at {MYSQL_KEY}", f"Correct MYSQL_KEY in {__file__}.")
    gpg = ["gpg", "--homedir", str(work), "--batch", "--no-autostart", "--status-fd", "1"]
    subprocess.run([*gpg, "--import", work / "key"], capture_output=True, check=False)
    done = subprocess.run([*gpg, "--verify", signature, file], capture_output=True, errors="replace", check=False)
    wanted = (r"GOODSIG .*", rf"VALIDSIG .* {MYSQL_FINGERPRINT}")
    if done.returncode or not all(re.search(rf"^\[GNUPG:\] {line}$", done.stdout, re.MULTILINE) for line in wanted):
        raise Refusal(
            f"{file.name} has no good signature by Oracle's key {MYSQL_FINGERPRINT}",
            *done.stderr.splitlines()[-6:],
            f"If Oracle has renewed or replaced its key, correct MYSQL_KEY and MYSQL_FINGERPRINT in {__file__}.",
        )


def mysql(version: str, work: Path) -> Pin:
    """Oracle publishes no SHA-256, so the file is downloaded and hashed if its signature is good.

    A release moves from the first folder to the second when the next one is out.
    """
    if not shutil.which("gpg"):
        raise Refusal("gpg is not on PATH, and Oracle's files are checked by their signature", "Install GnuPG.")
    series, tried = version.rpartition(".")[0], []
    for kind in ("2.28-x86_64-minimal", "2.17-x86_64-minimal", "2.28-x86_64"):
        file = work / f"mysql-{version}-linux-glibc{kind}.tar.xz"
        urls = [f"{MYSQL}/Downloads/MySQL-{series}/{file.name}", f"{MYSQL}/archives/mysql-{series}/{file.name}"]
        for url in urls:
            tried.append(f"{url}.asc")
            if download(f"{url}.asc", work / "signature") and download(url, file):
                check_signature(file, work / "signature", work)
                sha256 = digest_of(file, "sha256")
                return {"urls": urls, "sha256": sha256, "hash_from": f"the file, checked against {url}.asc"}
    raise not_published(tried)


# Each with the form of its versions.
VENDORS: dict[str, tuple[Callable[[str, Path], Pin], str]] = {
    "mariadb": (mariadb, r"\d+\.\d+\.\d+"),
    "mysql": (mysql, r"\d+\.\d+\.\d+"),
    "percona": (percona, r"\d+\.\d+\.\d+-\d+"),
}


def confirm(pin: dict[str, Any], work: Path) -> str:
    """Downloads a pinned file, and returns the address that had it. Old signatures have expired, so none is checked."""
    algorithm = "sha256" if "sha256" in pin else "sha512"
    for url in pin["urls"]:
        if download(url, work / "file"):
            if (found := digest_of(work / "file", algorithm)) != pin[algorithm]:
                hashes = f"pinned: {pin[algorithm]}", f"vendor: {found}"
                raise Refusal(f"{url} has another hash than its pin", *hashes, "If the pin is wrong, remove it first.")
            return str(url)
    raise Refusal("the vendor no longer has the pinned file", *pin["urls"], "Pin a newer release, and remove this one.")


def add(release: str) -> str:
    """Returns what it did. A pin keeps its file for ever, since campaigns were made with it."""
    family, _, version = release.strip().lower().replace("-server-", "-").partition("-")
    if family not in VENDORS or not re.fullmatch(VENDORS[family][1], version, re.ASCII):
        raise Refusal(
            f"{release} is not a release", "Write it like mariadb-11.8.10, mysql-8.4.13 or percona-8.4.11-11."
        )
    path = BINARIES / f"{family}.json"
    pins = json.loads(path.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as work:
        if version in pins:
            return f"It is pinned already, and {confirm(pins[version], Path(work))} has the pinned hash."
        pins[version] = VENDORS[family][0](version, Path(work))
    in_order = sorted(pins.items(), key=lambda entry: [int(number) for number in re.findall(r"\d+", entry[0])])
    path.write_text(json.dumps(dict(in_order), indent=2) + "\n", encoding="utf-8")
    return f"Pinned. To fetch and start it, run: nix shell -c scripts/pins/check.py {family}-{version}-vendor"


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="such as mariadb-11.8.10, mysql-8.4.13 or percona-8.4.11-11")
    try:
        print(add(parser.parse_args(arguments).release))
    except (Refusal, OSError) as error:
        print("error:", "\n  ".join(error.args) if isinstance(error, Refusal) else error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
