"""From a name, a size and command-line options to one validated suite."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import ValidationError

from innobench import settings
from innobench.model.contender import RunningServer
from innobench.suite import drills, files, vms
from innobench.suite.choosing import choose_workloads
from innobench.suite.files import Document
from innobench.suite.problems import explain
from innobench.suite.ranges import Ranges
from innobench.suite.schema import Suite
from innobench.suite.values import as_list
from innobench.util.errors import InputError, nearest
from innobench.util.text import printable

SIZES = ("smoke", "quick", "full")
MAX_FILES = 16


@dataclass(frozen=True)
class Overrides:
    """What the command line changes. `keys` are suite keys; settings and options win over a contender's own."""

    keys: Document = field(default_factory=dict)
    engines: str | None = None
    settings: Document = field(default_factory=dict)
    my_cnf: Document = field(default_factory=dict)
    tolerate: list[str] = field(default_factory=list)
    sweep: Document = field(default_factory=dict)
    alter: list[str] = field(default_factory=list)
    open_transaction: str | None = None
    kernels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Chosen:
    """A suite at one size. `size` is empty for a suite that has no sizes.

    `budget` has the seconds to which its repeats and timing were fitted, and `advice` a better use for them.
    `running` has the servers that already run, by label, once they have been looked at. `option_files` has the
    user's own my.cnf for each copy that the suite names. `left_out` has a note on each contender that was taken out.
    """

    name: str
    size: str
    suite: Suite
    budget: float | None = None
    advice: str = ""
    running: Mapping[str, RunningServer] = field(default_factory=dict)
    option_files: Mapping[Path, Path] = field(default_factory=dict, compare=False)
    left_out: Sequence[str] = ()

    @property
    def small(self) -> bool:
        return self.size in ("smoke", "quick")

    @property
    def demonstration(self) -> bool:
        return self.small or bool(self.suite.demonstration)


def _merge(base: Document, change: Document) -> Document:
    """Tables merge key by key; lists and values replace."""
    merged = dict(base)
    for name, value in change.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = _merge(base[name], value) if both_tables else value
    return merged


def _layers(path: Path, seen: list[Path]) -> list[Document]:
    """The files that make up a suite, the most basic first."""
    seen.append(path)
    if len(seen) > MAX_FILES:
        raise InputError(f"{seen[0]} extends more than {MAX_FILES} files, or itself", "Check each `extends` key.")
    document = files.read(path)
    sizes = document.setdefault("sizes", {})
    if not isinstance(sizes, dict) or not all(isinstance(table, dict) for table in sizes.values()):
        raise InputError(f"{path}: sizes must hold tables", "Write each one like [sizes.smoke].")
    for size in sizes:
        _check_size(size, f"{path}: ")
    parents = [files.locate(str(name), path.parent) for name in as_list(document.pop("extends", []))]
    return [*(layer for parent in parents for layer in _layers(parent, seen)), document]


def _check_size(size: str, origin: str = "") -> None:
    if size not in SIZES:
        raise InputError(f"{origin}there is no size {size}", nearest(size, SIZES))


def _at_size(layers: list[Document], size: str) -> Document:
    """What a file says wins over all that it extends, and a file's size table wins over its own top level."""
    document: Document = {}
    for layer in layers:
        top = {name: value for name, value in layer.items() if name != "sizes"}
        document = _merge(document, _merge(top, layer["sizes"].get(size, {})))
    return document


def _names(entries: list[Document]) -> set[str]:
    return {str(entry[key]).lower() for entry in entries for key in ("label", "engine") if entry.get(key)}


def _choose_contenders(document: Document, requests: list[str]) -> None:
    """A name that the suite knows, as a label or an engine, keeps its settings. Any other enters plain."""
    listed = [entry for entry in as_list(document.get("contenders", [])) if isinstance(entry, dict)]
    chosen: list[Document] = []
    for request in requests:
        matches = (
            [entry for entry in listed if str(entry.get(key, "")).lower() == request.lower()]
            for key in ("label", "engine")
        )
        # A series must not lose the my.cnf that was written for one of its releases.
        of_series = [
            entry
            for entry in listed
            if entry.get("my_cnf_file") and str(entry.get("engine")).startswith(f"{request.lower()}.")
        ]
        chosen += next(filter(None, (*matches, of_series)), vms.entries_for(request, listed))
    document["contenders"] = chosen
    if str(document.get("baseline", "")).lower() in _names(listed) - _names(chosen):
        del document["baseline"]


def _override(document: Document, overrides: Overrides, beside: Path) -> Document:
    document = dict(document)
    if "workloads" in overrides.keys:
        chosen = choose_workloads(document.get("workloads", []), overrides.keys["workloads"], beside)
        overrides = replace(overrides, keys={**overrides.keys, "workloads": chosen})
    ranges = Ranges(overrides.keys.get("builds", document.get("builds")))
    if overrides.engines is not None:
        ranges.write_out(document, only_available=True)
        _choose_contenders(document, [name for word in as_list(overrides.engines) for name in ranges.requests(word)])
    tables = {"settings": overrides.settings, "my_cnf": overrides.my_cnf}
    document = _merge(document, {**overrides.keys, **{name: table for name, table in tables.items() if table}})
    ranges.write_out(document)
    document["tolerate"] = [*as_list(document.get("tolerate", [])), *overrides.tolerate]
    document |= {"sweep": overrides.sweep} if overrides.sweep else {}
    for entry in as_list(document.get("contenders", [])):
        if isinstance(entry, dict):
            if "isolation" in overrides.keys:
                entry.pop("isolation", None)
            for name, table in tables.items():
                if isinstance(entry.get(name), dict):
                    entry[name] = {key: value for key, value in entry[name].items() if key not in table}
                if entry.get("my_cnf_file") and isinstance(entry.setdefault(name, {}), dict):
                    entry[name].update(table)
    return document


def load(name: str, size: str | None = None, overrides: Overrides | None = None) -> Chosen:
    path = files.locate(name, Path())
    layers = _layers(path, [])
    offered = {size for layer in layers for size in layer["sizes"]}
    if size is None:
        # Settings that are merely scaled down for it do not make a quick size.
        size = "quick" if any(layer["sizes"].get("quick", {}).keys() - {"settings"} for layer in layers) else ""
    else:
        _check_size(size := size.lower())
        if size not in {*offered, "full"}:
            raise InputError(f"{name} has no size {size}", f"Add a [sizes.{size}] table to it, or leave out --size.")
    origin = name if overrides in (None, Overrides()) else f"{name} with these options"
    try:
        document, overrides = _at_size(layers, size), overrides or Overrides()
        suite = Suite.model_validate(_override(document, overrides, path.parent))
        suite = drills.completed(suite, document.get("workloads", []), overrides.alter, overrides.open_transaction)
        suite = vms.completed(suite, overrides.kernels, overrides.keys.get("isolation"))
    except ValidationError as error:
        raise explain(error, origin) from None
    except InputError as error:
        raise InputError(f"{origin}: {error.cause}", *error.details) from None
    contenders = [spec.located(path.parent) for spec in suite.contenders]
    suite = suite.changed(contenders=contenders).relocated(lambda file: (path.parent / file).absolute())
    # A resolved suite has its includes pasted in. It may be a stranger's, who must not read this host's files.
    own_files, includes = filter(None, (spec.my_cnf_file for spec in suite.contenders)), path.suffix != ".json"
    copies = {file: settings.as_stored(file, includes=includes) for file in own_files}
    suite = suite.relocated(lambda file: copies.get(file, file))
    return Chosen(printable(path.stem), size, suite, option_files={copy: file for file, copy in copies.items()})
