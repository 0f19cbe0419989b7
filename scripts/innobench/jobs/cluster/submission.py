"""A campaign on a cluster. Its state is the shards' own directories and Slurm's queue, and nothing else."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import JsonValue

from innobench.analysis import differences
from innobench.campaign import damage, inputs, kinds, vms
from innobench.campaign.manifest import require_same_harness, stored_suite
from innobench.campaign.planning import build_engines, with_files_moved, without_engines
from innobench.catalogue import Catalogue, commands
from innobench.catalogue.closures import graph_of
from innobench.catalogue.roots import holding_roots
from innobench.jobs.cluster import slurm
from innobench.model.cell import CellKey
from innobench.plan.plan import Plan
from innobench.plan.shards import cells_of
from innobench.results import marks
from innobench.results.layout import STAGING
from innobench.results.reader import open_campaign
from innobench.results.targets import beginning, check_place, is_campaign
from innobench.suite.saved import save_suite
from innobench.util.cpu_lists import format_list
from innobench.util.errors import InputError
from innobench.util.files import write_whole
from innobench.util.grouping import grouped
from innobench.util.locks import is_being_written

_SCRIPTS = Path(__file__).parent


def _folder_of(out: Path) -> Path:
    """Beside the campaign, which holds only what its checksums cover."""
    return out.with_name(f"{out.name}.shards")


def check_out(out: Path) -> None:
    """A submission must overwrite nothing."""
    check_place(out)
    record = (folder := _folder_of(out.resolve())) / "submission.json"
    # A submission that ended while it built the engines has left its lock and its copies of the user's files.
    places = {folder: {".lock", "suite"} if marks.is_marked(folder / "suite") else {".lock"}, out: {".lock"}}
    if beginning(record).startswith(b'{\n "shards": ') or (record.is_file() and marks.is_marked(folder / "suite")):
        places = {} if is_campaign(out) or marks.is_marked(out / STAGING) else {out: {".lock"}}
    for path, fine in places.items():
        if path.exists() and (not path.is_dir() or {entry.name for entry in path.iterdir()} - fine):
            raise InputError(f"{path} exists, and was not made by `submit`", "Choose another --out.")


@dataclass(frozen=True)
class Shard:
    """`node` is where it has to continue, because a block is half done there."""

    index: int
    pending: list[CellKey]
    node: str | None
    queued_as: str | None


@dataclass
class Submission:
    """`check` and `prepare` change the plan if an engine failed to build, at first submission or now."""

    plan: Plan
    catalogue: Catalogue
    out: Path
    count: int

    @property
    def folder(self) -> Path:
        return _folder_of(self.out)

    @property
    def job_name(self) -> str:
        return f"innobench-{hashlib.sha256(bytes(self.out)).hexdigest()[:10]}"

    @property
    def _record(self) -> JsonValue:
        harness, unbuilt = str(self.catalogue.harness), dict[str, JsonValue](self.plan.unbuilt)
        suite = stored_suite(self.plan.suite).document()
        return {"shards": self.count, "innobench": harness, "suite": suite, "unbuilt": unbuilt}

    def check(self) -> None:
        """Submitting again must mean the same campaign."""
        check_out(self.out)
        record = self.folder / "submission.json"
        if record.is_file():
            try:
                stored = json.loads(record.read_bytes())
            except ValueError:
                raise InputError(f"{record} is damaged", "Restore it, or `merge` the shards yourself.") from None
            self._require_same_harness(str(stored.get("innobench")))
            self.plan = without_engines(self.plan, stored.get("unbuilt", {}), self.catalogue)
            fix = "Repeat the first submission's suite and options, or choose another --out."
            found = differences.values("suite", stored, self._record)
            differences.refuse(found, f"{self.folder} holds a different campaign", fix)

    def _require_same_harness(self, harness: str) -> None:
        if harness == str(self.catalogue.harness):
            return
        for manifest in sorted(self.folder.glob("*/manifest.json"))[:1]:
            require_same_harness(manifest.parent, open_campaign(manifest.parent).manifest, self.catalogue)
        raise InputError(
            f"{self.folder} was submitted by another build of innobench, so this one cannot continue it",
            "To continue with that one, run:",
            f"  {commands.again([f'{harness}/bin/innobench'])}",
        )

    def shards(self, *, retry_failed: bool) -> list[Shard]:
        queued = slurm.queued(self.job_name)
        found = []
        for index in range(1, self.count + 1):
            root = self.folder / str(index)
            stored = open_campaign(root) if (root / "manifest.json").exists() else None
            cells = stored.cells if stored else []
            done = {cell.id for cell in cells}
            if stored and retry_failed and not is_being_written(root):
                done -= {*stored.failed, *damage.find(stored).cells}
            planned = cells_of(self.plan.cells, index, self.count)
            pending = [cell for cell in planned if cell.id not in done]
            open_blocks = {cell.block for cell in pending}
            pending = pending or [cell for batch in kinds.extra(self.plan, planned, root) for cell in batch.cells]
            node = next((cell.host for cell in cells if cell.id in done and cell.block in open_blocks), None)
            found.append(Shard(index, pending, node, queued.get(index)))
        return found

    def _build(self, say: Callable[[str], None]) -> None:
        """Build here, and tell the nodes the outcome. They then need the store, but neither Nix nor a network."""
        record = self.folder / "submission.json"
        with holding_roots() as roots:
            self.plan, builds = build_engines(self.plan, self.catalogue, roots, say, begun=record.exists())
            programs = {name: build.closure for name, build in builds.items()}
            programs |= vms.Vms(vms.build(self.plan, self.catalogue, roots, say)).closures
            closures = [*self.catalogue.closures(roots).values(), *programs.values()]
        write_whole(record, json.dumps(self._record, indent=1) + "\n")
        write_whole(self.folder / "closures.json", json.dumps(graph_of(closures)))
        write_whole(
            self.folder / "engines.json", json.dumps({name: closure.path for name, closure in programs.items()})
        )

    def prepare(self, say: Callable[[str], None]) -> list[str]:
        """Freeze the suite and its files, which may be edited while jobs wait. Returns the command of a shard."""
        marks.make_marked(self.folder / "suite")
        root, again = self.folder / "suite", (self.folder / "submission.json").exists()
        copy = partial(inputs.kept, root) if again else partial(inputs.keep, root, self.plan.suite)
        self.plan = with_files_moved(self.plan, copy, self.catalogue)
        self._build(say)
        (self.folder / "logs").mkdir(mode=0o700, exist_ok=True)
        suite = save_suite(root, self.plan.chosen.name, self.plan.chosen.size, stored_suite(self.plan.suite))
        return [str(self.catalogue.harness / "bin/innobench"), "run", *suite]

    def _sbatch(self, log: str, options: Sequence[str], script: str, *arguments: object) -> str:
        common = [f"--job-name={self.job_name}", f"--chdir={self.folder}", f"--output=logs/{log}.log", "--nodes=1"]
        return slurm.submit([*common, *options, str(_SCRIPTS / script), str(self.folder), *map(str, arguments)])

    def start(self, shards: Sequence[Shard], command: Sequence[str], options: Sequence[str]) -> list[str]:
        """One array for the shards that may go anywhere, and one for each node that has shards to continue."""
        jobs = []
        for node, on_node in grouped(shards, lambda shard: shard.node).items():
            place = [f"--nodelist={node}"] if node else []
            whole_node = ["--exclusive", "--mem=0", "--no-requeue", *options, *place]
            whole_node.append(f"--array={format_list(shard.index for shard in on_node)}")
            jobs.append(self._sbatch("shard-%a-job-%A", whole_node, "shard.sh", self.count, *command))
        return jobs

    def gather(self, after: Sequence[str], options: Sequence[str]) -> str:
        """`singleton` also makes it wait for the merge of an earlier submission."""
        dependency = ",".join([*(f"afterany:{job}" for job in dict.fromkeys(after)), "singleton"])
        program = self.catalogue.harness / "bin/innobench"
        return self._sbatch("merge-job-%j", [*options, f"--dependency={dependency}"], "gather.sh", self.out, program)
