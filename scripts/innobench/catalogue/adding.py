"""Pinning a user's own build: into the store by its hash, through the catalogue's builders, and into their pins."""

import base64
import json
import re
import tempfile
from pathlib import Path

from innobench.catalogue import added, staging
from innobench.catalogue.catalogue import Catalogue
from innobench.catalogue.closures import sri
from innobench.catalogue.pins import Input, Pin, normalise
from innobench.engine import Engine
from innobench.errors import HostError, InputError

URL = re.compile(r"(https?|ftp|file)://", re.IGNORECASE)


def _checked_name(name: str) -> str:
    name = normalise(name)
    if not re.fullmatch(r"(?!(mariadb|mysql|percona)(-\d|$))[a-z][a-z0-9.-]{0,39}", name):
        raise InputError(
            f"{name or 'an empty name'} cannot name an engine",
            "Use up to 40 letters, digits, dots and dashes that begin with a letter and do not read as a release.",
        )
    return name


def _checked_hash(text: str) -> str:
    text = text.strip().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-fA-F]{64}|sha256-[\w+/]{43}=", text):
        raise InputError(f"{text} is not a SHA-256", "Give the 64 hexadecimal digits that sha256sum prints.")
    return sri(text)


def _hex(digest: str) -> str:
    return base64.b64decode(digest.removeprefix("sha256-")).hex()


def _refuse_source(catalogue: Catalogue) -> None:
    if catalogue.package_set == "mirror":
        raise InputError(
            "source is compiled with nixpkgs' recipes, which the mirror package set lacks",
            "Run this through plain `nix run`, or compile it yourself and add the folder that `cmake --install` fills.",
        )


def _store_tarball(catalogue: Catalogue, url: str) -> tuple[Input, str]:
    try:
        stored = json.loads(catalogue.nix("store", "prefetch-file", "--json", "--name", "engine-tarball", url))
    except HostError as error:
        advice = "Check the address, or download the file by other means and give its path."
        raise InputError(error.cause, *error.details, advice) from None
    return Input(name="engine-tarball", hash=stored["hash"], kind="tarball"), stored["storePath"]


def _store_folder(catalogue: Catalogue, folder: Path, staged: Path) -> tuple[Input, str]:
    if release := staging.source_release(folder):
        _refuse_source(catalogue)
        if release[1].startswith("5."):
            raise InputError(
                f"nixpkgs has no recipe for {release[1]}", "Compile it yourself, and add the installation."
            )
        staging.stage_source(folder, staged)
        files = Input(name="engine-source", hash="", kind="source", family=release[0], version=release[1])
    else:
        staging.stage_installation(folder, staged)
        files = Input(name="engine-directory", hash="", kind="directory")
    path = catalogue.nix("store", "add-path", "--name", files.name, staged).strip()
    return files.model_copy(update={"hash": catalogue.runner.closure(path).nar_hash}), path


def _store(catalogue: Catalogue, source: str, revision: str | None, scratch: Path) -> tuple[Input, str]:
    if revision is not None:
        _refuse_source(catalogue)
        staging.check_out(source, revision, scratch / "checkout")
        return _store_folder(catalogue, scratch / "checkout", scratch / "staged")
    if URL.match(source):
        return _store_tarball(catalogue, source)
    path = Path(source).expanduser()
    if source and path.is_dir():
        return _store_folder(catalogue, path, scratch / "staged")
    if not path.is_file():
        raise InputError(f"there is no file or folder {source}", "Give a tarball, its URL, or an installed folder.")
    return _store_tarball(catalogue, path.resolve().as_uri())


def _pin(catalogue: Catalogue, files: Input, built: Path, name: str | None) -> Pin:
    found = json.loads((built / "engine.json").read_text())
    for shipped in catalogue.shipped:
        if not name and not shipped.available and shipped.sha256 == _hex(files.hash):
            return shipped.model_copy(update={"reason": None, "input": files})
    engine_id = f"{found['family']}-{found['version']}-{name or _hex(files.hash)[:8]}"
    engine = Engine(id=engine_id, family=found["family"], version=found["version"], origin="added")
    return Pin(engine=engine, input=files, name=name)


def add(
    catalogue: Catalogue,
    source: str,
    *,
    name: str | None = None,
    revision: str | None = None,
    sha256: str | None = None,
    replace: bool = False,
) -> Pin:
    name = None if name is None else _checked_name(name)
    expected = None if sha256 is None else _checked_hash(sha256)
    added.folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".adding-", dir=added.folder()) as scratch:
        files, stored = _store(catalogue, source, revision, Path(scratch))
        if expected not in (None, files.hash):
            hashes = f"expected: {_hex(expected or '')}\nfound:    {_hex(files.hash)}"
            raise InputError(f"{source} does not have the hash given", hashes, "Nothing was added. Download it again.")
        namesakes = [pin for pin in added.read() if name and pin.name == name and pin.input != files]
        if namesakes and not replace:
            cause = f"{name} already names another build, {namesakes[0].engine.id}"
            raise InputError(cause, "Choose another --name, or give --replace.")
        built = catalogue.build_input(files, Path(scratch) / "engine")
        pin = _pin(catalogue, files, built, name)
        for namesake in namesakes:
            added.remove(namesake.engine.id)
        catalogue.runner.build(stored, added.folder() / f"{pin.engine.id}.input")
        catalogue.runner.build(str(built), added.folder() / f"{pin.engine.id}.engine")
    added.write(pin)
    return pin
