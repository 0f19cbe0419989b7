"""`innobench plan`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from innobench import catalogue
from innobench.campaign import fit, vms
from innobench.campaign.forecast import describe, estimate
from innobench.campaign.planning import build_engines
from innobench.campaign.ready import make_ready
from innobench.catalogue.roots import holding_roots
from innobench.cli.common import DataDir, OnServer, Out, ShardNumber, option
from innobench.cli.options import SuiteOptions, with_suite_options
from innobench.cli.planning import plan_from
from innobench.model.vm import VM
from innobench.plan import shards
from innobench.plan.plan import Plan
from innobench.results.targets import beginning, check_file
from innobench.server import host
from innobench.server.isolation.choice import Isolations
from innobench.server.protocols import Survey
from innobench.server.remote.ssh import SshTarget
from innobench.server.storage import Storage
from innobench.util.errors import HostError
from innobench.util.files import write_whole
from innobench.util.locks import host_lock, this_process
from innobench.util.paths import cache_dir
from innobench.util.progress import say


@contextmanager
def _as_warning() -> Iterator[None]:
    """A plan may be made on one host for another."""
    try:
        yield
    except HostError as refusal:
        say(f"warning: {refusal}")


def _check_configs(made: Plan, folder: Path) -> None:
    for name in made.configs():
        check_file(folder / name, lambda path: beginning(path).startswith(b"# Written by innobench for "), "--configs")


def _write_configs(made: Plan, folder: Path) -> None:
    """Those that are made from a user's own my.cnf are as private as that may be."""
    _check_configs(made, folder)
    private = tuple(f"{contender.id}_" for contender in made.pinned if contender.my_cnf_text is not None)
    for name, text in (written := made.configs()).items():
        write_whole(folder / name, text.encode(), private=name.startswith(private))
    say(f"wrote {len(written)} my.cnf files to {folder}")


@with_suite_options
def plan(
    options: SuiteOptions,
    as_json: Annotated[bool, Option("--json", help="Print the plan, with every cell in order, as JSON.")] = False,
    configs: Annotated[Path | None, option("DIR", "Write every contender's my.cnf there.")] = None,
    build: Annotated[bool, Option("--build", help="Build the engines, so that their abilities are known.")] = False,
    out: Out = None,
    data_dir: DataDir = None,
    server: OnServer = None,
    shard: ShardNumber = None,
) -> None:
    """Show what `run` would do with the same options, and for how long. No server is started."""
    pins, chosen = catalogue.load(), options.load()
    if server:
        SshTarget.parse(server)
    share = shards.parse(shard) if shard else None
    made = plan_from(options, chosen, pins, data_dir, remote=bool(server), shard=share, prepare=False)
    if configs:
        _check_configs(made, configs)
    storage = Storage(data_dir or cache_dir())
    isolations, isolation = Isolations.here(pins, storage.root), ""
    if not made.suite.network:
        with _as_warning():
            isolation = isolations.settle(made.isolations - {VM}, say)
    if made.kernels:
        say(vms.outlook(made))
        with _as_warning():
            vms.require_cpus(made)
    if build:
        with host_lock(this_process("innobench plan --build"), say, shared=True), holding_roots() as roots:
            made = make_ready(*build_engines(made, pins, roots, say), isolation)
    survey = None
    if not made.suite.network:
        survey = Survey(host=host.inspect(storage.root, probe=False), data_dir=storage.root, snapshots=storage.names())
        made = fit.with_room(made, survey, host_is_ours=False)
    needs = estimate.needs(made, made.own_cells, survey.snapshots if survey else ())
    if as_json:
        print(json.dumps(describe.as_document(made, needs), indent=1))
    else:
        print(describe.as_text(made, needs, sys.stdout))
    if configs:
        _write_configs(made, configs)
    if survey:
        with _as_warning():
            fit.check(made, needs, survey, out or Path(), host_is_ours=False)
