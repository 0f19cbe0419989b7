"""The table of figures, and measuring some of them."""

import tempfile
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

from innobench.catalogue import Catalogue
from innobench.catalogue.roots import holding_roots
from innobench.jobs.overhead import footprint, loading, throughput, waiting
from innobench.jobs.overhead.bench import SUITE, Bench, Options
from innobench.jobs.overhead.table import Figure
from innobench.results.targets import check_place
from innobench.server.isolation.choice import Isolations
from innobench.server.launch import raise_open_files
from innobench.suite import loader
from innobench.util.errors import InputError, nearest
from innobench.util.locks import host_lock, this_process
from innobench.util.paths import make_reachable
from innobench.util.progress import say

FIGURES: dict[str, Callable[[Bench], list[Figure]]] = {
    "throughput": throughput.measure,
    "cpu": footprint.cpu,
    "memory": footprint.memory,
    "load": loading.measure,
    "estimate": waiting.estimate,
    "startup": waiting.startup,
}
# Bare sysbench has to run them too, again and again on the same rows.
WORKLOADS = ("oltp_read_write", "oltp_read_only", "oltp_write_only", "oltp_point_select")


def check(names: Sequence[str], options: Options) -> None:
    """Refuse now what would otherwise fail after minutes."""
    for name in names:
        if name not in FIGURES:
            raise InputError(f"there is no figure {name}", nearest(name, FIGURES))
    if options.workload not in WORKLOADS:
        raise InputError(f"{options.workload} cannot be compared with bare sysbench", nearest("", WORKLOADS))
    loader.load(SUITE, options.size)


def measure(
    names: Sequence[str], options: Options, catalogue: Catalogue, data_dir: Path
) -> Generator[Figure, None, None]:
    raise_open_files()
    check_place(data_dir, "--data-dir")
    make_reachable(data_dir)
    isolation = Isolations.here(catalogue, data_dir).settle({""}, say)
    with holding_roots() as roots:
        with host_lock(this_process("the build for innobench overhead"), say, shared=True):
            build = catalogue.build(catalogue.resolve(options.engine), roots)
        for name in names:
            say(f"measuring {name}")
            with tempfile.TemporaryDirectory(prefix="overhead-", dir=data_dir, ignore_cleanup_errors=True) as folder:
                Path(folder).chmod(0o755)
                yield from FIGURES[name](Bench(options, catalogue, build, isolation, Path(folder)))
