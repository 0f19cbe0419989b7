"""Pinning a user's own build: its files go into the store by their hash, Nix builds them, and the pin is saved."""

import base64
import hashlib
import json
import re
import tempfile
from pathlib import Path

from innobench.catalogue import added, handed, staging, store
from innobench.catalogue.catalogue import Catalogue
from innobench.catalogue.closures import sri
from innobench.catalogue.pins import Input, Pin, checked_name
from innobench.catalogue.store import STORE
from innobench.model.engine import release_of
from innobench.model.families import FAMILIES
from innobench.util.errors import HostError, InputError
from innobench.util.paths import is_file

_URL = re.compile(r"(https?|ftp|file)://", re.IGNORECASE)
_FLAKE = re.compile(r".*#|(flake|github|gitlab|sourcehut|path|git|(git|hg|tarball|file)\+\w+):")


def _checked_hash(text: str) -> str:
    text = text.strip().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-fA-F]{64}|sha256-[\w+/]{43}=", text):
        raise InputError(f"{text} is not a SHA-256", "Give the 64 hexadecimal digits that sha256sum prints.")
    return sri(text)


def _hex(digest: str) -> str:
    return base64.b64decode(digest.removeprefix("sha256-")).hex()


def _source_input(name: str, family: str, version: str, digest: str = "") -> Input:
    if release_of(version) < (oldest := FAMILIES[family].source_since):
        raise InputError(
            f"the source of {version} is too old for the compiler and CMake that innobench uses",
            f"innobench compiles {FAMILIES[family].name} from {oldest[0]}.{oldest[1]} on.",
            "Add the vendor's binary tarball. Or compile it yourself, and add the folder that `make install` fills.",
        )
    return Input(name=name, hash=digest, kind="source", family=family, version=version)


def _prefetch(catalogue: Catalogue, url: str, algorithm: str = "sha256") -> dict[str, str]:
    options = ["--json", "--name", "engine-tarball", "--hash-type", algorithm]
    return dict(json.loads(catalogue.runner.run("store", "prefetch-file", *options, url)))


def _store_tarball(catalogue: Catalogue, url: str) -> tuple[Input, str]:
    try:
        stored = _prefetch(catalogue, url)
    except HostError as error:
        advice = "Check the address, or download the file by other means and give its path."
        raise InputError(error.cause, *error.details, advice) from None
    if release := staging.archived_release(Path(stored["storePath"])):
        return _source_input("engine-tarball", *release, stored["hash"]), stored["storePath"]
    return Input(name="engine-tarball", hash=stored["hash"], kind="tarball"), stored["storePath"]


def _store_folder(folder: Path, staged: Path) -> tuple[Input, str]:
    if release := staging.source_release(folder):
        files = _source_input("engine-source", *release)
        staging.stage_source(folder, staged)
    else:
        staging.stage_installation(folder, staged)
        files = Input(name="engine-directory", hash="", kind="directory")
    path = store.add(staged.rename(staged.with_name(files.name)))
    return files.changed(hash=store.closure(path).nar_hash), path


def _store_path_of(path: Path) -> Path:
    return STORE / path.relative_to(STORE).parts[0]


def _built_by_nix(folder: Path) -> bool:
    """A vendor's folder that was only copied into the store refers to nothing in it, and still needs relinking."""
    in_store = STORE in folder.parents
    return bool(in_store and staging.server_in(folder) and store.query("references", _store_path_of(folder)))


def _already_stored(folder: Path) -> tuple[Input, str]:
    stored = _store_path_of(folder)
    return Input(name=stored.name, hash=store.closure(stored).nar_hash, kind="store", path=str(folder)), str(stored)


def _build_installable(catalogue: Catalogue, installable: str, scratch: Path) -> tuple[Input, str]:
    """Of a derivation's outputs, the one that has the server."""
    try:
        if Path(installable).parent == STORE and installable.endswith(".drv"):
            outputs = store.realise(installable, scratch / "output")
        else:
            built = json.loads(catalogue.runner.run("build", "--json", "--out-link", scratch / "output", installable))
            outputs = [path for entry in built for path in entry["outputs"].values()]
    except HostError as error:
        raise InputError(f"Nix cannot build {installable}", str(error)) from None
    for output in map(Path, outputs):
        if staging.server_in(output):
            return _already_stored(output)
    raise InputError(f"{installable} has no bin/mariadbd or bin/mysqld", "Give the package that holds the server.")


def _store(catalogue: Catalogue, source: str, scratch: Path) -> tuple[Input, str]:
    if _URL.match(source):
        return _store_tarball(catalogue, source)
    path = Path(source).expanduser()
    if source and path.is_dir():
        if _built_by_nix(path.resolve()):
            return _already_stored(path.resolve())
        return _store_folder(path, scratch / "staged")
    if (path.parent == STORE and path.suffix == ".drv") or (_FLAKE.match(source) and not path.exists()):
        return _build_installable(catalogue, source, scratch)
    if not is_file(path):
        raise InputError(
            f"there is no file or folder {source}",
            "Give a tarball, its URL, an installed folder, a store path, or a flake reference such as .#server.",
        )
    return _store_tarball(catalogue, path.resolve().as_uri())


def _pin_with_its_hash(catalogue: Catalogue, files: Input, stored: Path) -> tuple[Pin, Input, str] | None:
    """For the very file of a vendor's pin: that pin, and the file stored as the pin's recipe expects it."""
    if not stored.is_file():
        return None
    with stored.open("rb") as file:
        sha512 = hashlib.file_digest(file, "sha512").hexdigest()
    for pin in catalogue.shipped:
        if pin.sha256 == _hex(files.hash) or pin.sha512 == sha512:
            again = _prefetch(catalogue, stored.as_uri(), "sha512" if pin.sha512 else "sha256")
            release = {} if files.kind == "source" else {"family": pin.engine.family, "version": pin.engine.version}
            return pin, files.changed(hash=again["hash"], **release), again["storePath"]
    return None


def add(
    catalogue: Catalogue,
    source: str,
    *,
    name: str | None = None,
    revision: str | None = None,
    built_from: str | None = None,
    sha256: str | None = None,
    replace: bool = False,
) -> Pin:
    name = None if name is None else checked_name(name)
    expected = None if sha256 is None else _checked_hash(sha256)
    catalogue.require_store()
    added.folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".adding-", dir=added.folder()) as scratch:
        if revision is None:
            files, stored = _store(catalogue, source, Path(scratch))
        else:
            commit = staging.check_out(source, revision, checkout := Path(scratch, "checkout"))
            files, stored = _store_folder(checkout, Path(scratch, "staged"))
            built_from = built_from or commit
        if expected not in (None, files.hash):
            hashes = f"expected: {_hex(expected or '')}\nfound:    {_hex(files.hash)}"
            raise InputError(f"{source} does not have the hash given", hashes, "Nothing was added. Download it again.")
        same_name = [pin for pin in added.read() if name and pin.name == name and pin.input != files]
        if same_name and not replace:
            cause = f"{name} already names another build, {same_name[0].engine.id}"
            raise InputError(cause, "Choose another --name, or give --replace.")
        shipped = None
        if not name and (found := _pin_with_its_hash(catalogue, files, Path(stored))):
            shipped, files, stored = found
        built = catalogue.build_input(files, Path(scratch) / "engine")
        pin = shipped or Pin(engine=handed.engine_at(built, name or _hex(files.hash)[:8]), name=name)
        pin = pin.changed(reason=None, input=files, revision=built_from)
        for replaced in same_name:
            added.remove(replaced.engine.id)
        catalogue.runner.build(stored, added.folder() / f"{pin.engine.id}.input")
        catalogue.runner.build(str(built), added.folder() / f"{pin.engine.id}.engine")
    added.write(pin)
    return pin
