"""From a study to a document: the head, the key findings, and every section in `sections/`."""

import importlib
import pkgutil
from collections.abc import Iterator, Sequence

from innobench.analysis import raw
from innobench.grouping import grouped
from innobench.report import hosts, sections, words
from innobench.report.document import Block, Claims, Document, Heading, Section, Text
from innobench.report.study import Study
from innobench.text import count, listing
from innobench.units import format_duration, format_size


def compose(study: Study) -> Document:
    names = [module.name for module in pkgutil.iter_modules(sections.__path__)]
    modules = [importlib.import_module(f"{sections.__name__}.{name}") for name in names]
    built: dict[int, Section] = dict(sorted((module.PLACE, module.build(study)) for module in modules))
    placed = sorted({**built, 0: _findings(study, list(built.values()))}.items())
    descriptions = dict.fromkeys(source.manifest.description for source in study.sources)
    return Document(
        title=listing((source.name for source in study.sources), 4),
        summary=" ".join(filter(None, descriptions)),
        facts=[(name, value) for name, value in _facts(study) if value],
        warnings=list(dict.fromkeys(_warnings(study))),
        sections=[section for _, section in placed if section.blocks],
    )


def _findings(study: Study, built: Sequence[Section]) -> Section:
    topics = grouped((claim for section in built for claim in section.claims), lambda claim: claim.topic)
    blocks: list[Block] = []
    for topic, claims in topics.items():
        blocks += [Heading(topic), Claims(claims)] if len(topics) > 1 else [Claims(claims)]
    if not blocks:
        valid = any(source.valid for source in study.sources)
        blocks = [Text("There is nothing to compare yet." if valid else "No cell has a valid result yet.")]
    return Section("findings", "Key findings", blocks)


def _facts(study: Study) -> Iterator[tuple[str, str]]:
    valid = [(source, cell) for source in study.sources for cell in source.valid]
    yield "Workload", listing((experiment.workload for experiment in study.experiments), 3)
    yield "Contenders", str(len(study.contenders))
    yield "Data", listing(format_size(size) for one in study.sources if (size := one.manifest.dataset_bytes))
    yield "Buffer pool", listing(map(format_size, sorted({point.pool for point in study.points})), 4)
    if threads := [point.threads for point in study.points]:
        yield "Threads", words.span(f"{min(threads):,}", f"{max(threads):,}")
    lengths = (raw.run(source.campaign, cell).seconds for source, cell in valid)
    if seconds := [max(round(length), 1) for length in lengths if length]:
        usual = sorted(seconds)[len(seconds) // 2]
        yield "Run length", ("" if max(seconds) < 1.2 * min(seconds) else "typically ") + format_duration(usual)
    if repeats := [len(point.valid) for point in study.points if point.valid]:
        yield "Repeats", "single run" if max(repeats) == 1 else words.span(str(min(repeats)), str(max(repeats)))
    yield "Valid runs", f"{len(valid):,} of {sum(len(source.campaign.keys) for source in study.sources):,}"
    yield "Date", listing(sorted(one.manifest.created[:10] for one in study.sources if one.manifest.created), 2)


def _warnings(study: Study) -> Iterator[str]:
    for source in study.sources:
        manifest = source.manifest
        subject = "This campaign" if len(study.sources) == 1 else f"The campaign {source.name}"
        if manifest.demonstration:
            size = f" ({manifest.size} size)" if manifest.size else ""
            yield f"{subject} is a demonstration{size}: its runs are too short and too small to rank engines."
        if missing := len(source.campaign.keys) - len(source.campaign.cells):
            state = f"is shard {manifest.shard[0]} of {manifest.shard[1]}" if manifest.shard else "is unfinished"
            yield f"{subject} {state}: it lacks {missing:,} of {count(len(source.campaign.keys), 'planned cell')}."
        if unequal := sum(one.reason == "unintended" or one.tolerated for one in source.audit.differences):
            yield f"{subject} is not a like-for-like comparison: its audit lists {count(unequal, 'unfair difference')}."
    if unlike := hosts.unlike_hardware(study):
        yield f"The hosts differ in hardware ({listing(unlike, 5)}), so their results do not compare."
