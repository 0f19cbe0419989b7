"""From a study to a document: the head, the key findings, and every section in `sections/`."""

import importlib
import pkgutil
from collections.abc import Sequence
from types import ModuleType

from innobench.report import head, sections
from innobench.report.caveats import EMULATED
from innobench.report.document import Block, Caveat, Claim, Claims, Document, Fold, Section, Text
from innobench.report.study import Study
from innobench.util.grouping import grouped
from innobench.util.text import count, listing

MOST_FINDINGS = 6
# Which findings a reader sees first, by their leads. Any other comes after these.
_FIRST = (
    *("Lost commits", "Crash", "Replica", "Schema change", "Sweep", "Leaders", "Latency target", "Verdict"),
    *("Average", "Fixed rate", "Past the peak", "Memory", "Peak"),
)


def compose(study: Study, more: Sequence[ModuleType] = ()) -> Document:
    """`more` are further packages of sections."""
    modules = [
        importlib.import_module(f"{package.__name__}.{module.name}")
        for package in (sections, *more)
        for module in pkgutil.iter_modules(package.__path__)
    ]
    built: dict[int, Section] = dict(sorted((module.PLACE, module.build(study)) for module in modules))
    placed = sorted({**built, 0: _findings(list(built.values()))}.items())
    descriptions = dict.fromkeys(source.manifest.description for source in study.sources)
    return Document(
        title=listing((source.name for source in study.sources), 4),
        summary=" ".join(filter(None, descriptions)),
        facts=head.facts(study),
        lead=[head.trust(study)],
        sections=[section for _, section in placed if section.blocks],
    )


def rank(claim: Claim) -> int:
    return _FIRST.index(claim.lead) if claim.lead in _FIRST else len(_FIRST)


def _findings(built: Sequence[Section]) -> Section:
    made = (claim for section in built for claim in section.claims)
    # Of an emulated server, only what it lost is a finding.
    claims = sorted((claim for claim in made if EMULATED not in claim.caveats or claim.lead == _FIRST[0]), key=rank)
    shown = [claim for claim in claims if claim.scope.at_first]
    if not shown:
        return Section("findings", "Key findings", [])
    kinds = grouped((caveat for claim in shown for caveat in claim.caveats), lambda caveat: Caveat.of(caveat).kind)
    held = [{Caveat.of(caveat).kind for caveat in claim.caveats} for claim in shown]
    said = [kind for kind in kinds if len(shown) > 1 and all(kind in own for own in held)]
    shared = "; ".join(kinds[kind][0] if len(set(kinds[kind])) == 1 else kind for kind in said)
    topics = len({claim.topic for claim in claims}) > 1
    blocks: list[Block] = [Text(f"For all of these, bear in mind: {shared}.", "note")] if said else []
    blocks.append(Claims(first := shown[:MOST_FINDINGS], said, topics))
    if rest := [claim for claim in claims if not any(claim is other for other in first)]:
        blocks.append(Fold(count(len(shown[MOST_FINDINGS:]), "more finding"), [Claims(rest, said, topics)]))
    return Section("findings", "Key findings", blocks)
