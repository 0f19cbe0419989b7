"""Running a campaign again. Its plan is compared with the original's before the run, and its results after it."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from innobench.analysis import raw
from innobench.catalogue import Catalogue
from innobench.jobs.reproduce import identity
from innobench.jobs.reproduce.harness import call
from innobench.jobs.reproduce.identity import Identity
from innobench.jobs.reproduce.original import Original, open_original
from innobench.model.cell import CellKey
from innobench.model.vm import VM
from innobench.results.reader import Campaign, open_campaign
from innobench.server.isolation.choice import Isolations
from innobench.server.remote.ssh import SshTarget
from innobench.suite.saved import save_suite
from innobench.util.child import Child
from innobench.util.errors import Exit, InputError
from innobench.util.paths import cache_dir


@dataclass(frozen=True)
class HostChoices:
    """What belongs to the reproducing host, and so may differ from the original."""

    data_dir: Path | None = None
    server: str | None = None
    isolation: str | None = None
    server_cpus: str | None = None
    client_cpus: str | None = None

    def arguments(self) -> list[str]:
        return [f"--{name.replace('_', '-')}={value}" for name, value in vars(self).items() if value is not None]


def check_choices(original: Original, out: Path, choices: HostChoices) -> None:
    network = original.campaign.manifest.suite.network
    if network != bool(choices.server):
        raise InputError(
            f"the campaign's server ran on {'another' if network else 'the same'} host as sysbench",
            "Name a host for it with --server USER@HOST." if network else "Leave out --server.",
        )
    if choices.server:
        SshTarget.parse(choices.server)
    if out.resolve().is_relative_to(original.root.resolve()):
        raise InputError(f"--out {out} lies inside the original", "Give the rerun a directory of its own.")
    # A finished copy of the original would be continued with nothing to do, and then agree with itself perfectly.
    if (out / "manifest.json").is_file():
        theirs = {(cell.id, cell.began) for cell in original.campaign.cells}
        if any((cell.id, cell.began) in theirs for cell in open_campaign(out).cells):
            raise InputError(f"{out} holds the original's own measurements", "Give --out a new directory.")


def check_isolation(original: Original, choices: HostChoices, installed: Catalogue | None) -> None:
    """Refuse before anything is built. That is possible only if the campaign used the same tools as this innobench."""
    tools, suite = original.closures.get("tools"), original.campaign.manifest.suite
    if not installed or not tools or tools.path != str(installed.tools) or choices.server:
        return
    wanted = {
        (choices.isolation or contender.isolation or suite.isolation or "").lower() for contender in suite.contenders
    }
    if VM in wanted or any(contender.vm for contender in original.campaign.manifest.contenders):
        return  # The rerun tries KVM itself, with the campaign's own kernel.
    Isolations.here(installed, choices.data_dir or cache_dir()).settle(wanted)


@dataclass(frozen=True)
class Rerun:
    original: Original
    harness: Child
    choices: HostChoices
    work: Path

    def _arguments(self) -> list[str]:
        manifest = self.original.campaign.manifest
        inputs = self.work / "inputs"
        if not inputs.is_symlink():
            inputs.symlink_to(self.original.root.resolve() / "inputs")
        return [*save_suite(self.work, manifest.name, manifest.size, manifest.suite), *self.choices.arguments()]

    def check_plan(self) -> list[Identity]:
        """Compare the my.cnf files and cell order of the rebuilt planner with those that the original really used."""
        folder = self.work / "configs"
        options = "--build", "--json", f"--configs={folder}"
        plan = json.loads(call(self.harness, "plan", *self._arguments(), *options))
        written = {path.name: {path.read_text()} for path in folder.glob("*.cnf")}
        return [
            identity.configs(identity.configs_of(self.original.campaign), written),
            identity.order(self.original.fixed_cells, [CellKey.model_validate(cell) for cell in plan["cells"]]),
        ]

    def run(self, cells: list[CellKey], out: Path) -> Original:
        options: list[str | Path] = ["--out", out]
        if cells != self.original.fixed_cells:
            (only := self.work / "only.txt").write_text("".join(f"{cell.id}\n" for cell in cells))
            options += ["--only", only]
        fix = "--isolation, --server-cpus and --client-cpus fit the rerun to this host. The same command continues it."
        sys.stderr.write(call(self.harness, "run", *self._arguments(), *options, allow=[Exit.FINDING], fix=fix))
        return open_original(out)


def confirm(original: Original, again: Original) -> list[Identity]:
    return [
        identity.closures(original.closures, again.closures),
        identity.configs(identity.configs_of(original.campaign), identity.configs_of(again.campaign)),
        identity.order(original.fixed_cells, again.fixed_cells),
        identity.dataset(original.campaign, again.campaign),
    ]


def lost_cells(original: Campaign, again: Campaign, chosen: list[CellKey]) -> list[str]:
    valid = {cell.id for cell in raw.valid(original, original.cells)}
    now = {cell.id: raw.outcome(again, cell) for cell in again.cells}
    outcomes = ((key.id, now.get(key.id, ("not run", ""))) for key in chosen if key.id in valid)
    return [f"{name}: {cause or status}" for name, (status, cause) in outcomes if status != "ok"]
