"""Writing a report in either format."""

import re
from collections.abc import Sequence
from pathlib import Path

from innobench.errors import InputError
from innobench.report import html
from innobench.report.compose import compose
from innobench.report.study import ReportOptions, Study
from innobench.results.outputs import write_whole
from innobench.results.reader import Campaign

_OWN_FIGURE = re.compile(r"\d{2,}-[a-z-]+\.(?:png|svg)")


def write_html(campaigns: Sequence[Campaign], target: Path, options: ReportOptions | None = None) -> None:
    study = Study(campaigns, options)
    write_whole(target, html.render(compose(study), study).encode(errors="replace"))


def write_markdown(campaigns: Sequence[Campaign], target: Path, options: ReportOptions | None = None) -> None:
    from innobench.report import markdown

    folder = target.with_name(f"{target.stem}-figures")
    if folder.is_symlink():
        raise InputError(f"{folder} is a link, and the figures belong there", "Remove it, or give --out another file.")
    text, images = markdown.render(compose(Study(campaigns, options)), folder.name)
    for name, image in images.items():
        write_whole(folder / name, image)
    write_whole(target, text.encode(errors="replace"))
    for stale in folder.glob("*"):
        if _OWN_FIGURE.fullmatch(stale.name) and stale.name not in images:
            stale.unlink()
