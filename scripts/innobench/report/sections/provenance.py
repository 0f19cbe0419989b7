"""The hosts, and the pinned builds."""

import json
from collections.abc import Iterator

from innobench.report import drawing, hosts, words
from innobench.report.connected import how_reached
from innobench.report.document import Block, Bullets, Code, Fold, Row, Section, Table, Text
from innobench.report.operation_text import shown_suite
from innobench.report.source import Source
from innobench.report.study import Study
from innobench.util.text import listing

PLACE = 90


def build(study: Study) -> Section:
    blocks = [drawing.of_source(study, source, [*_hosts(source), *_pins(study, source)]) for source in study.sources]
    return Section("hosts", "Hosts and builds", blocks)


def _hosts(source: Source) -> Iterator[Block]:
    known = source.manifest.hosts
    described = [hosts.described(host) for host in known.values()]
    facts = list(dict.fromkeys(fact for host in described for fact in host))
    rows = [Row([fact, *(host.get(fact, words.GAP) for host in described)]) for fact in facts]
    if known:
        cells = source.campaign.cells
        users = {"server": {cell.host for cell in cells}, "client": {cell.client_host for cell in cells}}
        roles = [listing(role for role in users if name in users[role]) or words.GAP for name in known]
        yield Table("", ["Host", *known], [Row(["role", *roles]), *rows])
    for link in source.manifest.links:
        yield Text(f"A round trip from {link.client} to {link.server} took {words.number(link.round_trip_ms)} ms.")
    warnings = [
        f"{name}, {finding.check}: {finding.state}"
        for name, host in known.items()
        for finding in host.findings
        if finding.level == "warn"
    ]
    if warnings:
        yield Fold(f"Host checks that warned: {len(warnings)}", [Bullets(warnings)])


def _pins(study: Study, source: Source) -> Iterator[Block]:
    contenders = source.manifest.contenders
    drawn = [study.contender(source, entry.id) for entry in contenders]
    columns = {
        "Contender": [contender.label for contender in drawn],
        "Version": [entry.engine.version for entry in contenders],
        "Origin": [entry.engine.origin for entry in contenders],
        "Isolation": [entry.isolation for entry in contenders],
        "Virtual machine": [entry.vm.in_words if entry.vm else "" for entry in contenders],
    }
    columns = {name: values for name, values in columns.items() if any(values)}
    rows = [Row(cells, contender) for contender, *cells in zip(drawn, *columns.values(), strict=True)]
    yield Table("", list(columns), rows)
    yield from map(Text, how_reached(contenders))
    builds = [
        f"{entry.label}. " + "; ".join(f"{name}: {value or 'none'}" for name, value in sorted(entry.build.items()))
        for entry in contenders
        if entry.build
    ]
    if builds:
        yield Fold("How each engine was built", [Bullets(builds)])
    # The engines come first.
    if closures := {entry.engine.id: entry.closure for entry in contenders if entry.closure} | source.manifest.closures:
        lines = (f"{name}\n  {closure.path}\n  {closure.nar_hash}" for name, closure in closures.items())
        yield Fold("Store paths and their hashes", [Code("\n".join(lines))])
    if suite := shown_suite(source):
        yield Fold("The suite, with every option applied", [Code(json.dumps(suite, indent=2))])
