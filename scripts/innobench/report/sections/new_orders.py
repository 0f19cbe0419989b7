"""New orders per minute, in the workload that is derived from TPC-C."""

from innobench.analysis.metrics import METRICS
from innobench.load.workloads.tpcc import DISCLAIMER
from innobench.report.document import Section, introduced
from innobench.report.sections.further_metrics import of_metric
from innobench.report.study import Study

PLACE = 41


def build(study: Study) -> Section:
    blocks = list(of_metric(study, METRICS["new_orders_per_min"]))
    note = f"{DISCLAIMER} The 1% of orders that are rolled back count too."
    return Section("new-orders", "New orders", introduced(note, blocks))
