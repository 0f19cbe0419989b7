"""Older releases stored more private text than this one does. It is taken out of the copy that is archived."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from innobench.jobs.upgrade.older.masked import masked_copies
from innobench.jobs.upgrade.options.review import OptionReview
from innobench.model.cell import Cell
from innobench.privacy import HIDDEN
from innobench.privacy.failures import masked_guest_log, masked_sysbench_log
from innobench.privacy.options import is_harmless
from innobench.results import checksums
from innobench.results.layout import PARTS
from innobench.results.private import MASKED_COPIES
from innobench.results.reader import Campaign, open_campaign
from innobench.results.writer import to_json
from innobench.settings import adopt, read_my_cnf
from innobench.settings.option_file import lines_of
from innobench.settings.server_files import is_foreign, kept_of
from innobench.util.text import decode

_Files = Iterator[tuple[Path, str]]


def _manifest_of(campaign: Campaign) -> Any:
    """As it is stored, with any keys that this release does not know."""
    return json.loads(decode((campaign.root / "manifest.json").read_bytes()))


def _if_changed(campaign: Campaign, manifest: object) -> _Files:
    if manifest != _manifest_of(campaign):
        yield campaign.root / "manifest.json", json.dumps(manifest, indent=1) + "\n"


def _option_files(campaign: Campaign) -> _Files:
    manifest = _manifest_of(campaign)
    for contender in manifest["contenders"]:
        if text := contender.get("my_cnf_text"):
            contender["my_cnf_text"] = adopt(text)
    yield from _if_changed(campaign, manifest)
    stored = campaign.manifest.suite.contenders
    for path in checksums.files_under(campaign.root / "inputs"):
        name = path.relative_to(campaign.root)
        if any(name == contender.my_cnf_file for contender in stored):
            yield path, adopt(read_my_cnf(path))
        elif any(name == contender.my_cnf_review for contender in stored):
            review = OptionReview.model_validate_json(path.read_bytes())
            yield path, review.model_dump_json(indent=1, by_alias=True, exclude_unset=True) + "\n"


def _starts(campaign: Campaign) -> _Files:
    for start in campaign.starts.values():
        given = (line.option for line in lines_of(campaign.contenders[start.contender].my_cnf_text or ""))
        secrets = "|".join(
            re.escape(option.value)
            for option in given
            if option and option.value and not is_harmless(option.variable, option.value)
        )
        for path in checksums.files_under(campaign.path(start, "")):
            text = campaign.read(path) or ""
            if is_foreign(campaign, start.contender, path.name):
                yield path, kept_of(path.name, text)
            elif secrets and path.name != checksums.SUMS:
                yield path, re.sub(rf'(?<=[\s="])(?:{secrets})(?!\w)', HIDDEN, text)


def _cells(campaign: Campaign) -> _Files:
    if campaign.manifest.origin == "import":
        for path in campaign.root.glob("cells/*/sysbench.txt"):
            yield path, masked_sysbench_log(campaign.read(path) or "")
    if campaign.manifest.suite.has_user_data:
        for path in campaign.root.glob("*/*/cell.json"):
            if (cell := Cell.model_validate_json(campaign.read(path) or "")) != cell.masked():
                yield path, to_json(cell.masked())


def _logins(campaign: Campaign) -> _Files:
    """The addresses and accounts of servers that innobench did not set up."""
    foreign = {contender.id for contender in campaign.manifest.contenders if not contender.can.configure}
    if not foreign:
        return
    for path in campaign.root.glob("*/*/cell.json"):
        if (cell := Cell.model_validate_json(campaign.read(path) or "")).contender in foreign:
            if cell != cell.without_login():
                yield path, to_json(cell.without_login())
            yield from ((log, masked_guest_log(campaign.read(log) or "")) for log in path.parent.glob("*.txt"))
    for start in campaign.starts.values():
        if start.contender in foreign and start.host:
            yield campaign.path(start, "start.json"), to_json(start.changed(host=""))
    manifest, read = _manifest_of(campaign), campaign.manifest.model_dump(mode="json")
    for contender, shown in zip(manifest["contenders"], read["contenders"], strict=True):
        contender["connected"] = shown["connected"]
    manifest["notes"] = read["notes"]
    yield from _if_changed(campaign, manifest)


def _for_format_5(campaign: Campaign) -> _Files:
    for start in campaign.starts.values():
        files = {name: text for name in MASKED_COPIES if (text := campaign.text(start, name)) is not None}
        spec = campaign.manifest.suite.workload(start.workload)
        copies = masked_copies(files, campaign.root / spec.queries if spec and spec.queries else None)
        yield from ((campaign.path(start, name), text) for name, text in copies.items())
    yield from _if_changed(campaign, _manifest_of(campaign) | {"format": 5})


def _update_checksum(root: Path, folder: Path, changed: Path) -> None:
    checksums.write(folder, checksums.read(folder) | checksums.digests(folder, [changed]))
    if folder != root:
        _update_checksum(root, root, folder / checksums.SUMS)


def _rewrite(root: Path, step: Callable[[Campaign], _Files]) -> None:
    campaign = open_campaign(root)
    for path, text in list(step(campaign)):
        if text != campaign.read(path):
            path.unlink(missing_ok=True)
            path.write_text(text, encoding="utf-8")
            _update_checksum(root, path.parent if path.relative_to(root).parts[0] in PARTS else root, path)


def remove_secrets(root: Path) -> None:
    """A campaign without secrets stays as it is, and so keeps its digest."""
    for step in (_starts, _cells, _logins, _option_files):
        _rewrite(root, step)


def add_masked_copies(root: Path) -> None:
    """Before format 5, a campaign lacks the masked copies that are read in the place of its private files."""
    if (manifest := open_campaign(root).manifest).suite.has_user_data and manifest.format < 5:
        _rewrite(root, _for_format_5)
