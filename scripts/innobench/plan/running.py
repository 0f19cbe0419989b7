"""What a suite cannot ask of a server that already runs, and what such a server changes in a plan."""

from innobench.model.contender import Contender
from innobench.suite.schema import Suite
from innobench.util.errors import InputError
from innobench.util.text import listing
from innobench.util.units import exact_size


def check(suite: Suite, *, remote: bool, sharded: bool) -> None:
    files = {spec.label or "": spec.connect for spec in suite.contenders if spec.connect}
    if not files:
        return
    copied = {path.resolve() for path in suite.files()}
    reasons = {
        "A dump could reach outside its database. Use a built-in dataset, or leave this contender out.": (
            suite.dataset.dump
        ),
        "A script's own prepare is never run there. Add prepare = false, or leave this contender out.": any(
            spec.prepare for spec in suite.workloads
        ),
        "A query log is never replayed there. Use another workload, or leave this contender out.": any(
            spec.queries for spec in suite.workloads
        ),
        "It cannot take turns, since innobench cannot stop it. Add --no-interleave.": suite.interleave is True,
        "It cannot be profiled. Leave out --profile.": suite.profile and len(files) == len(suite.contenders),
        "It is reached from this host, not through SSH. Use a local suite, without --server.": remote or suite.network,
        "Shards would share the one server. Use `run`, without --shard.": sharded,
        "Its file is also an input that the results keep, password and all. Give `connect` a file of its own.": any(
            path.resolve() in copied for path in files.values()
        ),
    }
    if objections := [reason for reason, holds in reasons.items() if holds]:
        raise InputError(f"this campaign cannot use a server that already runs ({listing(files)})", *objections)


def with_own_pools(suite: Suite, entered: list[Contender], remarks: list[str]) -> Suite:
    """Where no contender's pool can be set, the baseline's own is the one tier."""
    servers = {contender.label: contender.connected for contender in entered if contender.connected}
    remarks += [facts.sentence(label) for label, facts in servers.items()]
    if len(servers) == len(entered):
        remarks.append(f"The suite's tiers do not apply. The one tier is the pool of {suite.baseline}.")
        return suite.changed(tiers=[exact_size(servers[suite.baseline or ""].buffer_pool_bytes)])
    if servers:
        remarks.append(f"A tier sets the pool of the pinned contenders only, and not that of {listing(servers)}.")
        remarks += ["Only the pinned contenders are profiled."] if suite.profile else []
    return suite
