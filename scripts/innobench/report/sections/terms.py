"""The words that the report uses."""

from innobench.report.document import Claim, Claims, Section
from innobench.report.study import Study
from innobench.report.terms import GLOSSARY, WORKLOADS

PLACE = 95


def build(study: Study) -> Section:
    names = dict.fromkeys(experiment.workload for experiment in study.experiments)
    workloads = {name: f"A workload: {WORKLOADS[name]}." for name in names if name in WORKLOADS}
    return Section("terms", "Terms", [Claims([Claim("", *term) for term in (workloads | GLOSSARY).items()])])
