"""Two real servers on one dump, as the check of an upgrade has them."""

from contextlib import ExitStack, closing, contextmanager

from innobench import catalogue
from innobench.campaign.throwaway import first_contender
from innobench.jobs.upgrade.check.pair import paired
from support.query_logs import saved
from support.servers import plan_for


@contextmanager
def pair_on(folder, dump, *engines, **keys):
    """`dump` is SQL text, and `keys` are suite keys."""
    (folder / "dump.sql").write_text(dump)
    dataset, log = {"dump": folder / "dump.sql", "skip_refused": True}, {"queries": saved(folder, "SELECT 1")}
    with ExitStack() as stack:
        contenders, servers = [], []
        for engine in engines:
            plan = plan_for(engine, workload=log, dataset=dataset, **keys)
            [(name, workload)] = plan.workloads.items()
            host, spec = stack.enter_context(first_contender(plan, catalogue.load(), name, data_dir=None, say=print))
            servers.append(stack.enter_context(closing(host.start(spec.changed(administrator=True)))))
            contenders.append(spec.contender)
        yield stack.enter_context(paired(contenders, servers, workload.dataset.databases))


def said_of(findings, subject, *, blocks):
    """The errors as a report shows them, in lower case."""
    about = (finding for finding in findings if subject in finding.subjects and finding.blocks == blocks)
    return [str(finding.error).lower() for finding in about]
