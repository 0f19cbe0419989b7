"""Taking what is private out of a copy of a campaign."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from innobench.jobs.upgrade.check.masked import masked_copies
from innobench.jobs.upgrade.options.review import OptionReview
from innobench.model.cell import Cell
from innobench.privacy import HIDDEN
from innobench.privacy.failures import masked_guest_log, masked_sysbench_log
from innobench.privacy.options import is_harmless
from innobench.results import checksums
from innobench.results.private import MASKED_COPIES, WITHHELD, private_among
from innobench.results.reader import Campaign, open_campaign
from innobench.results.writer import PARTS, to_json
from innobench.settings import adopt, read_my_cnf
from innobench.settings.option_file import lines_of
from innobench.settings.server_files import is_foreign, kept_of

_NOTICE = """\
This archive leaves out the files below, since they hold the values of a dump or a query log.
The results can be read and verified without them. Reproducing the campaign needs those in inputs/.
Their checksums are still in the SHA256SUMS files, so give `sha256sum -c` the option --ignore-missing.

"""


def _option_files(campaign: Campaign) -> Iterator[tuple[Path, str]]:
    path = campaign.root / "manifest.json"
    manifest = json.loads(path.read_bytes())
    for contender in manifest["contenders"]:
        if text := contender.get("my_cnf_text"):
            contender["my_cnf_text"] = adopt(text)
    if manifest != json.loads(path.read_bytes()):
        yield path, json.dumps(manifest, indent=1) + "\n"
    stored = campaign.manifest.suite.contenders
    for path in checksums.files_under(campaign.root / "inputs"):
        name = path.relative_to(campaign.root)
        if any(name == contender.my_cnf_file for contender in stored):
            yield path, adopt(read_my_cnf(path))
        elif any(name == contender.my_cnf_review for contender in stored):
            yield path, to_json(OptionReview.model_validate_json(path.read_bytes()))


def _starts(campaign: Campaign) -> Iterator[tuple[Path, str]]:
    for start in campaign.starts.values():
        given = (line.option for line in lines_of(campaign.contenders[start.contender].my_cnf_text or ""))
        secrets = [option.value for option in given if option and not is_harmless(option.variable, option.value or "")]
        for path in checksums.files_under(campaign.path(start, "")):
            text = campaign.read(path) or ""
            if is_foreign(campaign, start.contender, path.name):
                yield path, kept_of(path.name, text)
            elif secrets and path.name != checksums.SUMS:
                yield (
                    path,
                    re.sub(rf"(?<=[\s=\"])(?:{'|'.join(map(re.escape, filter(None, secrets)))})(?!\w)", HIDDEN, text),
                )


def _cells(campaign: Campaign) -> Iterator[tuple[Path, str]]:
    if campaign.manifest.origin == "import":
        for path in campaign.root.glob("cells/*/sysbench.txt"):
            yield path, masked_sysbench_log(campaign.read(path) or "")
    if campaign.manifest.suite.has_user_data:
        for path in campaign.root.glob("*/*/cell.json"):
            if (cell := Cell.model_validate_json(campaign.read(path) or "")) != cell.masked():
                yield path, to_json(cell.masked())


def _logins(campaign: Campaign) -> Iterator[tuple[Path, str]]:
    """The addresses and accounts of servers that already ran."""
    guests = {contender.id for contender in campaign.manifest.contenders if contender.connected}
    if not guests:
        return
    for path in campaign.root.glob("*/*/cell.json"):
        if (cell := Cell.model_validate_json(campaign.read(path) or "")).contender in guests:
            if cell != cell.without_login():
                yield path, to_json(cell.without_login())
            yield from ((log, masked_guest_log(campaign.read(log) or "")) for log in path.parent.glob("*.txt"))
    for start in campaign.starts.values():
        if start.contender in guests and start.host:
            yield campaign.path(start, "start.json"), to_json(start.model_copy(update={"host": ""}))
    path = campaign.root / "manifest.json"
    manifest, read = json.loads(path.read_bytes()), campaign.manifest.model_dump(mode="json")
    for contender, shown in zip(manifest["contenders"], read["contenders"], strict=True):
        contender["connected"] = shown["connected"]
    manifest["notes"] = read["notes"]
    if manifest != json.loads(path.read_bytes()):
        yield path, json.dumps(manifest, indent=1) + "\n"


def _for_format_5(campaign: Campaign) -> Iterator[tuple[Path, str]]:
    """Older campaigns lack the masked copies that are read in the place of private files."""
    for start in campaign.starts.values():
        files = {name: text for name in MASKED_COPIES if (text := campaign.text(start, name)) is not None}
        spec = campaign.manifest.suite.workload(start.workload)
        copies = masked_copies(files, campaign.root / spec.queries if spec and spec.queries else None)
        yield from ((campaign.path(start, name), text) for name, text in copies.items())
    path = campaign.root / "manifest.json"
    yield path, json.dumps(json.loads(path.read_bytes()) | {"format": 5}, indent=1) + "\n"


def _list_anew(root: Path, folder: Path, changed: Path) -> None:
    listed = checksums.read(folder) | checksums.digests(folder, [changed])
    (folder / checksums.SUMS).write_text(checksums.as_text(listed), encoding="utf-8")
    if folder != root:
        _list_anew(root, root, folder / checksums.SUMS)


def _rewrite(root: Path, step: Callable[[Campaign], Iterator[tuple[Path, str]]]) -> None:
    campaign = open_campaign(root)
    for path, text in list(step(campaign)):
        if text != campaign.read(path):
            path.unlink(missing_ok=True)
            path.write_text(text, encoding="utf-8")
            _list_anew(root, path.parent if path.relative_to(root).parts[0] in PARTS else root, path)


def remove_secrets(root: Path) -> None:
    """Older releases stored more than this one does. Only then does the copy change, and with it its digest."""
    for step in (_starts, _cells, _logins, _option_files):
        _rewrite(root, step)


def withhold(root: Path) -> list[str]:
    """Remove the files that hold the user's data, and name them. Their checksums stay, and so does the digest."""
    if (manifest := open_campaign(root).manifest).suite.has_user_data and manifest.format < 5:
        _rewrite(root, _for_format_5)
    folders = [root, *(sums.parent for part in PARTS for sums in root.glob(f"{part}/*/{checksums.SUMS}"))]
    listed = {(folder / name).relative_to(root).as_posix() for folder in folders for name in checksums.read(folder)}
    if names := sorted(private_among(open_campaign(root), listed)):
        for name in names:
            (root / name).unlink(missing_ok=True)
        (root / WITHHELD).write_text(_NOTICE + "".join(f"{name}\n" for name in names), encoding="utf-8")
    return names
