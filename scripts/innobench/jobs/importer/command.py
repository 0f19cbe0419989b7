"""`innobench import`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from innobench.cli.common import option
from innobench.jobs.importer.campaign import NOTES_FILE, import_logs
from innobench.jobs.importer.hints import Repeatable, parse_hints
from innobench.util.errors import Exit
from innobench.util.paths import natural_order
from innobench.util.progress import say
from innobench.util.text import count


def import_(
    path: Annotated[Path, typer.Argument(help="A folder, a tar or zip archive, or one sysbench log.")],
    out: Annotated[Path, option("DIR", "The new result directory.")],
    engine: Annotated[Repeatable, option("[PATTERN=]ENGINE", "Such as mysql-8.4.8.")] = None,
    tier: Annotated[Repeatable, option("[PATTERN=]SIZE", "The buffer pool size.", "--tier", "--buffer-pool")] = None,
    workload: Annotated[Repeatable, option("[PATTERN=]NAME", "The script that ran.")] = None,
    label: Annotated[Repeatable, option("[PATTERN=]LABEL", "Names a configuration of an engine.")] = None,
    treat: Annotated[
        Repeatable, option("NAME=ROLE", "What a name in the paths stands for: workload, contender or repeat.")
    ] = None,
    network: Annotated[bool, typer.Option("--network", help="sysbench ran on another host than the server.")] = False,
    exclude: Annotated[Repeatable, option("PATTERN", "Files or folders to leave out.")] = None,
    dataset_size: Annotated[
        str | None, option("SIZE", "The size of the data, to check tiers against disk reads.")
    ] = None,
    name: Annotated[str, typer.Option(help="The campaign's name, if not the source's.")] = "",
    description: Annotated[str, typer.Option(help="A sentence for the report, such as whose data this is.")] = "",
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if any file was damaged.")] = False,
) -> None:
    """Turn Percona's log trees, or any folder of sysbench output, into a campaign.

    A bare value is for the logs that do not tell their own. PATTERN=VALUE overrules the logs whose path matches, and
    may be given several times.
    """
    hints = parse_hints(engine, tier, workload, label, network, exclude, dataset_size, treat)
    imported = import_logs(path, out, hints, name=name, description=description)
    for line in imported.notices.remark_lines(limit=5):
        say(f"note: {line}")
    for line in imported.notices.damage_lines():
        say(f"warning: {line}")
    counts = Counter(cell.status for cell in imported.cells)
    statuses = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    labels = ", ".join(contender.label for contender in imported.manifest.contenders)
    say(f"Imported runs: {statuses}. Contenders: {labels}.")
    say(f"Workloads: {', '.join(sorted({cell.workload for cell in imported.cells}, key=natural_order))}.")
    if imported.guessed:
        say(f"The names of {count(len(imported.guessed), 'workload')} come from the names of files and folders.")
        say("If a name is not a test, import again with --treat NAME=contender or --treat NAME=repeat.")
    if imported.notices.damage or imported.notices.remarks:
        say(f"Every file with a note is named in {out / NOTES_FILE}.")
    if imported.questions:
        say("\n  ".join(["Some runs were left out:", *imported.questions]))
    print(out)
    if imported.questions or (strict and imported.notices.damage):
        raise typer.Exit(Exit.FINDING)
