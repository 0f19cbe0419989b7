"""innobench bisect"""

import json
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from innobench import catalogue as catalogues
from innobench.analysis.metrics import DRILL_METRICS, METRICS, WORDS, judged_metrics, named
from innobench.campaign import inputs, vms
from innobench.campaign.own_prepare import Preparer
from innobench.campaign.sudo import giving_back
from innobench.catalogue import Catalogue
from innobench.catalogue.ranges import of_family
from innobench.cli.common import option
from innobench.cli.options import INTERLEAVE, SuiteOptions
from innobench.jobs.bisect import point, text
from innobench.jobs.bisect.campaigns import Campaigns
from innobench.jobs.bisect.search import Search
from innobench.model.vm import VM
from innobench.results.marks import foreign_inputs
from innobench.results.targets import beginning, check_file, check_place
from innobench.server.isolation.choice import Isolations
from innobench.suite.loader import Chosen
from innobench.util.errors import Exit, InputError, parsed
from innobench.util.files import write_whole
from innobench.util.paths import cache_dir
from innobench.util.progress import say
from innobench.util.units import parse_percent


def bisect(
    good: Annotated[str, typer.Argument(metavar="GOOD", help="The engine before the change, such as mysql-8.0.19.")],
    bad: Annotated[str, typer.Argument(metavar="BAD", help="An engine of the same family that has the change.")],
    suite: Annotated[str | None, option("NAME|FILE", "Gives the dataset, settings and point. Default: gate.")] = None,
    size: Annotated[str | None, option("smoke|quick|full", "The suite's size.")] = None,
    workload: Annotated[
        str | None,
        option(
            "NAME", "A built-in one, or a label in the suite. Default: the suite's last.", "--workload", "--workloads"
        ),
    ] = None,
    tier: Annotated[str | None, option("SIZE", "Default: the suite's last.", "--tier", "--tiers")] = None,
    threads: Annotated[str | None, option("N", "Default: the suite's last.")] = None,
    rate: Annotated[str | None, option("TPS", "A fixed load. Default: the suite's last.")] = None,
    duration: Annotated[str | None, option("TIME", "Length of each measurement.")] = None,
    repeats: Annotated[
        str | None, option("N", "Repeats per round; a step takes up to 3 rounds. Default: 5, or those of --suite.")
    ] = None,
    metric: Annotated[
        str | None,
        option(
            "NAME",
            f"What changed: throughput, latency, or one of {', '.join(judged_metrics())}. "
            "Default: throughput, latency at a fixed rate, and the first figure of a drill.",
        ),
    ] = None,
    margin: Annotated[str | None, option("PERCENT", "Ends this close count as equal.")] = None,
    settings: Annotated[list[str] | None, option("NAME=VALUE", "A setting for every release.", "--set")] = None,
    my_cnf: Annotated[list[str] | None, option("NAME=VALUE", "A raw option for every release.")] = None,
    tolerate: Annotated[list[str] | None, option("NAME", "An option that a release may ignore.")] = None,
    isolation: Annotated[str | None, option("nspawn|bwrap|none|vm", "Where servers run.")] = None,
    seed: Annotated[str | None, option("N", "Decides the rows and the order of cells.")] = None,
    interleave: Annotated[bool | None, INTERLEAVE] = None,
    skip: Annotated[list[str] | None, option("ENGINE", "A release to step over.")] = None,
    out: Annotated[Path | None, option("DIR", "Holds the campaigns. Give it again to continue.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
) -> None:
    """Find the release between GOOD and BAD that changed one point's result. Exits 3 if there is no single one."""
    catalogue = catalogues.load()
    out = out or Path("results") / time.strftime("bisect-%Y%m%d-%H%M%S")
    _check_out(out)
    options = SuiteOptions(
        suite or point.DEFAULT_SUITE,
        size,
        engines=good,
        workloads=workload,
        tiers=tier,
        threads=threads,
        rates=rate,
        duration=duration,
        repeats=repeats if repeats or suite else str(point.DEFAULT_REPEATS),
        settings=settings,
        my_cnf=my_cnf,
        tolerate=tolerate,
        isolation=isolation,
        seed=seed,
        interleave=interleave,
    )
    chosen = point.narrow(options.load().suite, [axis for axis in point.AXES if getattr(options, axis)])
    usual = DRILL_METRICS[chosen.drill][0] if chosen.drill else "latency" if chosen.rates else "throughput"
    watched, *further = named("--metric", metric or usual, WORDS)
    if further:
        raise InputError("--metric takes one metric", "Search once for each of them.")
    within = parsed("--margin", parse_percent, margin or chosen.margin)
    releases, skipped = _releases(catalogue, good, bad, skip or [])
    vms.require_kvm(chosen.changed(contenders=[{"engine": good}]), catalogue, say)
    Isolations.here(catalogue, cache_dir()).settle({chosen.isolation or ""} - {VM})
    say(f"Searching {len(releases)} releases at {point.describe(chosen)}. To continue later, add --out {out}")
    chosen = Preparer(catalogue, None, say).complete(Chosen("bisect", "", chosen)).suite
    # One copy of the user's files serves all its campaigns.
    with giving_back(out / "inputs"):
        chosen = chosen.with_sources().relocated(partial(inputs.keep, out, chosen))
    campaigns = Campaigns(chosen, catalogue, watched, out)
    answer = Search(
        releases,
        campaigns,
        margin=within,
        resolution=METRICS[watched].resolution,
        skip=skipped,
        tell=lambda step: say(f"{step.engine}: {text.step_text(step)}"),
    ).run()
    cautions = campaigns.cautions(answer.last_good, answer.first_bad)
    found = answer, releases, METRICS[watched].name, cautions, campaigns.cause(answer)
    document = json.dumps(text.as_document(*found), indent=1)
    check_file(out / "answer.json", _is_answer)
    with giving_back(out):
        write_whole(out / "answer.json", f"{document}\n".encode())
    print(document if as_json else text.as_text(*found))
    raise typer.Exit(Exit.DONE if answer.kind == "found" else Exit.UNDECIDED)


def _is_answer(path: Path) -> bool:
    with suppress(ValueError, RecursionError):
        document = json.loads(beginning(path, 2**24))
        return isinstance(document, dict) and {"kind", "last_good", "first_bad", "steps"} <= document.keys()
    return False


def _check_out(out: Path) -> None:
    """Each campaign checks its own folder when its turn comes."""
    check_place(out)
    check_place(out / "inputs")
    check_file(out / "answer.json", _is_answer)
    if foreign := foreign_inputs(out):
        raise InputError(f"{foreign[0]} lies where the search keeps its copies of your files", "Choose another --out.")


def _releases(catalogue: Catalogue, good: str, bad: str, skip: list[str]) -> tuple[list[str], set[str]]:
    first = catalogue.resolve(good)
    releases = [engine.id for engine in catalogue.between(first, catalogue.resolve(of_family(bad, first)))]
    if len(releases) < 2:
        raise InputError(f"{good} and {bad} are both {releases[0]}", "`innobench engines` lists the releases.")
    skipped = {catalogue.resolve(of_family(request, first)).id for request in skip}
    if outside := sorted(skipped - set(releases[1:-1])):
        raise InputError(f"--skip {outside[0]} is not between the two ends", f"The search has: {', '.join(releases)}.")
    return releases, skipped
