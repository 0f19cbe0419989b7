"""Two real servers on one dump, as the check of an upgrade has them."""

from contextlib import ExitStack, closing, contextmanager

from innobench import catalogue
from innobench.campaign.throwaway import first_contender
from innobench.jobs.upgrade.check import whole
from innobench.jobs.upgrade.check.pair import paired
from innobench.jobs.upgrade.findings.model import Checked
from innobench.load.logs.units import QueryLog
from innobench.sqltext.fingerprint import class_id, fingerprint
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
            servers.append(stack.enter_context(closing(host.start(spec.changed(for_a_check=True)))))
            contenders.append(spec.contender)
        yield stack.enter_context(paired(contenders, servers, workload.dataset.databases))


def said_of(findings, subject, *, blocks):
    """The errors as a report shows them, in lower case."""
    about = (finding for finding in findings if subject in finding.subjects and finding.blocks == blocks)
    return [str(finding.error).lower() for finding in about]


def check_of(folder, dump, statements, *engines, **keys):
    """The whole check of a log. A statement is its text, or a `Sent`."""
    with pair_on(folder, dump, *engines, **keys) as pair:
        log = QueryLog((saved(folder, *statements),), tuple(pair.databases))
        task = whole.Task(log, {}, lambda _: Checked(), lambda _: None, lambda _: None, {})
        return Checks(whole.check(pair, task))


class Checks:
    def __init__(self, check):
        self.check = check
        self._by_id = {query.id: query for query in check.queries}

    def query(self, text):
        return self._by_id[class_id(fingerprint(text.encode()))]

    def status(self, text):
        return self.query(text).candidate.status

    def findings(self, text, *, blocks=True):
        name = self.query(text).id
        return [found for found in self.check.findings if name in found.calls and found.blocks == blocks]

    @property
    def obstacles(self):
        return [found for found in self.check.findings if found.blocks]
