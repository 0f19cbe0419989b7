"""Writing a report in either format."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from innobench.jobs.upgrade import sections as upgrade_sections
from innobench.jobs.upgrade.sections.answer import answer_first
from innobench.report import figure_files, html
from innobench.report.compose import compose
from innobench.report.document import Document
from innobench.report.study import ReportOptions, Study
from innobench.results.reader import Campaign
from innobench.results.targets import beginning, check_file, check_place, check_target, is_page
from innobench.util.errors import InputError
from innobench.util.files import write_whole

_LAST_LINE = re.compile(rb"\nWritten by innobench \S+ from the raw files alone\.[^\n]*\s*\Z")
_IMAGE = re.compile(rb"^!\[.*\]\(\S*-figures/([\w.-]+)\)\r?$", re.MULTILINE)


def document(study: Study) -> Document:
    return answer_first(compose(study, [upgrade_sections]), study)


def _earlier_markdown(path: Path) -> bytes:
    """Its text, if it is a report. One that a user has written more before or after is theirs."""
    with suppress(OSError):
        if re.match(rb"# .*\s+(?:.*\s+)?- \*\*", beginning(path)) and _LAST_LINE.search(text := path.read_bytes()):
            return text
    return b""


def _check(target: Path) -> None:
    check_target(target, [], "report.html", lambda path: is_page(path) or bool(_earlier_markdown(path)))


def _is_figure(path: Path) -> bool:
    return figure_files.is_marked(path) or figure_files.is_unmarked_figure(path)


def write_html(campaigns: Sequence[Campaign], target: Path, options: ReportOptions | None = None) -> None:
    _check(target)
    study = Study(campaigns, options)
    page = html.render(document(study), study).encode(errors="replace")
    write_whole(target, page, private=any(campaign.literals for campaign in campaigns))


def write_markdown(campaigns: Sequence[Campaign], target: Path, options: ReportOptions | None = None) -> None:
    from innobench.report import markdown

    _check(target)
    folder = target.with_name(f"{target.stem}-figures")
    if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
        kind = "link" if folder.is_symlink() else "file"
        raise InputError(f"{folder} is a {kind}, and the figures belong there", "Move it, or give --out another file.")
    check_place(folder)
    text, images = markdown.render(document(Study(campaigns, options)), folder.name)
    for name in images:
        check_file(folder / name, _is_figure)
    shown_before = {name.decode() for name in _IMAGE.findall(_earlier_markdown(target))}
    private = any(campaign.literals for campaign in campaigns)
    for name, image in images.items():
        write_whole(folder / name, figure_files.marked(name, image), private=private)
    write_whole(target, text.encode(errors="replace"), private=private)
    for path in folder.glob("*.png"):
        is_ours = figure_files.is_marked(path) or (path.name in shown_before and _is_figure(path))
        if is_ours and path.name not in images and not path.is_symlink():
            path.unlink()
