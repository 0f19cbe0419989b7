"""From any suite to one point, and to the configuration that each engine starts from."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from innobench import settings
from innobench.campaign.planning import make_plan
from innobench.catalogue import Catalogue
from innobench.jobs.tune.job import Subject
from innobench.jobs.tune.option_file import UserFile
from innobench.jobs.tune.options.pool import older_redo_options, served_pool
from innobench.jobs.tune.options.wishes import Wishes
from innobench.model.contender import Contender
from innobench.results.layout import OPTION_FILES
from innobench.settings.known.redo import CAPACITY
from innobench.settings.model import DEFAULT, Target
from innobench.settings.options import POOL_SIZE, Option
from innobench.settings.render import options_for
from innobench.suite import tiers
from innobench.suite.loader import Chosen
from innobench.suite.schema import ContenderSpec, Suite
from innobench.util.errors import InputError, parsed
from innobench.util.units import MIB, exact_size, parse_size

_DEFAULT_POOL = 128 * MIB
# What else a suite can ask for. None of it applies to a search.
_PLAIN: dict[str, object] = {
    "description": "A campaign of `innobench tune`.",
    "rates": [],
    "drill": None,
    "sweep": {},
    "baseline": None,
    "group_size": None,
    "builds": None,
    **dict.fromkeys(("adaptive", "profile", "instructions", "check_only", "in_place", "replicate"), False),
}


def one_point(suite: Suite) -> Suite:
    """The suite's last workload, tier and number of threads, at full load."""
    if running := next((spec for spec in suite.contenders if spec.connect), None):
        raise InputError(
            f"{running.label} already runs, so innobench cannot start it with other options",
            "Tune an engine of the same release, with --engines and that server's file as --my-cnf-file.",
        )
    if len(operations := [spec.label or spec.name for spec in suite.workloads if spec.sql]) > 1:
        raise InputError(
            f"tune measures one workload, and this suite has {len(operations)} operations",
            f"Name one, as in --workload {operations[0]}. `innobench plan SUITE` lists them.",
        )
    threads, workload = max(suite.threads), suite.workloads[-1].changed(alter=None, open_transaction=None)
    # A pause before a run would let one server flush, and another not.
    warmup = suite.warmup.changed(read_threads=threads, write_threads=threads, settle=0)
    point = {"workloads": [workload], "tiers": suite.tiers[-1:], "threads": [threads], "warmup": warmup}
    return suite.changed(**(_PLAIN | point | {"builds": suite.builds, "duration": suite.whole_duration}))


def left_out(suite: Suite) -> Iterator[str]:
    """A sentence for each part of the suite that `one_point` leaves out."""
    axes = {"--workload": len(suite.workloads), "--threads": len(suite.threads)}
    if several := [flag for flag, points in axes.items() if points > 1]:
        yield f"The suite has other points too, which are not measured. Choose one with {' or '.join(several)}."
    if suite.drill:
        yield f"Only the plain load is tuned. The suite's drill, {suite.drill}, has no part in the search."
    for part, words in ((suite.rates, "fixed rates"), (suite.sweep, "sweep")):
        if part:
            yield f"The search runs at full load, without the suite's {words}."


def with_options(spec: ContenderSpec, lines: Mapping[str, str]) -> ContenderSpec:
    """Each takes the place of any option of its own for the same variable."""
    kept = {name: value for name, value in spec.my_cnf.items() if Option(name).variable not in lines}
    options = {name: value for name, value in lines.items() if name != POOL_SIZE}
    return spec.changed(my_cnf=kept | options, buffer_pool=lines.get(POOL_SIZE, spec.buffer_pool))


def _pool_of_file(target: Target) -> int:
    if POOL_SIZE in target.raw:
        return parse_size(parsed(f"{POOL_SIZE} in the my.cnf", tiers.normal_size, target.raw[POOL_SIZE]))
    if target.is_dedicated:
        raise InputError(
            "the my.cnf leaves the buffer pool to innodb_dedicated_server, which sizes it for the whole host",
            f"Give the size to start from, as in --fix {POOL_SIZE}=4G or in the file.",
        )
    return _DEFAULT_POOL


def _users_file(spec: ContenderSpec, contender: Contender, chosen: Chosen) -> Path | None:
    """For the suite that `upgrade` leaves, it is the file that `upgrade` has handed over."""
    if not spec.my_cnf_file:
        return None
    own = chosen.option_files.get(spec.my_cnf_file, spec.my_cnf_file)
    handed_over = own.parent.parent / OPTION_FILES / f"{contender.id}.cnf"
    return handed_over if spec.my_cnf_review and handed_over.is_file() else own


def _under_file(spec: ContenderSpec, path: Path) -> ContenderSpec:
    """What `upgrade` found that the data needs stays. The contender's other options give way to the file."""
    own: dict[str, object] = {} if spec.my_cnf_review else {"settings": {}, "my_cnf": {}}
    return spec.changed(my_cnf_file=settings.as_stored(path.absolute(), includes=True), **own)


def _beyond_file(spec: ContenderSpec, target: Target) -> dict[str, str]:
    sources = {"my_cnf", *spec.settings}
    removed = {Option(name).variable: DEFAULT for name, value in spec.my_cnf.items() if value.lower() == DEFAULT}
    return removed | {option.variable: option.asked for option in options_for(target) if option.source in sources}


def subjects_of(
    chosen: Chosen, catalogue: Catalogue, my_cnf: Path | None, tier: str | None, wishes: Wishes
) -> list[Subject]:
    """A start has the pool of its my.cnf, as a server would round it, or else the suite's tier."""
    plan = make_plan(replace(chosen, suite=chosen.suite.changed(interleave=False)), catalogue)
    [tier_bytes] = plan.pools.values()
    subjects = []
    for spec, contender in zip(plan.suite.contenders, plan.entered, strict=True):
        path = my_cnf or _users_file(spec, contender, chosen)
        file = UserFile.read(path) if path else None
        own = (_under_file(spec, path) if path else spec).changed(my_cnf_review=None, swept=None)
        alone = replace(chosen, suite=plan.suite.changed(contenders=[own], baseline=None))
        target = Target(make_plan(alone, catalogue).entered[0], tier_bytes)
        if POOL_SIZE in wishes.fixed:
            pool = served_pool(target, parse_size(wishes.fixed[POOL_SIZE]))
        elif file and not tier:
            pool = served_pool(target, _pool_of_file(target))
        else:
            pool = tier_bytes if tier else contender.pool_at(tier_bytes)
        older = older_redo_options(target) if CAPACITY.options[0] in wishes.fixed else {}
        start = with_options(own, older | wishes.fixed).changed(buffer_pool=exact_size(pool))
        given = _beyond_file(own, target) | older if file else {}
        kept = served_pool(target, _pool_of_file(target)) if file and tier else None
        subjects.append(Subject(contender.id, contender.label, start, file, given, kept if kept != pool else None))
    return subjects
