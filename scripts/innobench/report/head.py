"""What stands above the first chart: what ran, on what, and how far to trust it."""

from collections.abc import Iterator
from typing import NamedTuple

from innobench.analysis import raw
from innobench.analysis.audit.order import subjects
from innobench.analysis.compare.model import rise_sentences
from innobench.model.manifest import LEFT_OUT, STANDS_IN
from innobench.report import hosts, words
from innobench.report.caveats import caveats, error_rises
from innobench.report.document import Pointer
from innobench.report.source import Source
from innobench.report.study import Study
from innobench.util.grouping import grouped
from innobench.util.text import count, listing
from innobench.util.units import format_length, format_size


class Weakness(NamedTuple):
    """A reason not to rely on a report: in a few words for its head, and as a sentence for the evidence."""

    clause: str
    sentence: str = ""


def facts(study: Study) -> list[tuple[str, str]]:
    found = {"What ran": _what_ran(study), "Hardware": hosts.in_brief(study), "Stand-ins": _stand_ins(study)}
    machines = (entry.vm for source in study.sources for entry in source.manifest.contenders if entry.vm)
    if described := "; ".join(dict.fromkeys(vm.in_words for vm in machines)):
        found["Virtual machines"] = f"{described}."
    return list(found.items())


def _what_ran(study: Study) -> str:
    valid = [(source, cell) for source in study.sources for cell in source.valid]
    labels = [contender.label for contender in study.contenders]
    who = listing(labels) if len(labels) < 4 else count(len(labels), "contender")
    if swept := [entry.sweep for source in study.sources for entry in source.manifest.contenders if entry.sweep]:
        engines = listing((place.subject for place in swept), 3)
        axes = grouped((pair for place in swept for pair in place.values.items()), lambda pair: pair[0])
        values = [f"{name} = {listing((value for _, value in pairs), 5)}" for name, pairs in axes.items()]
        joint = ", crossed with " if any(place.crossed for place in swept) else ", and "
        who = f"{engines} with {joint.join(values)}" if len(swept) == len(labels) else who
    sizes = listing(format_size(size) for source in study.sources if (size := source.manifest.dataset_bytes))
    workloads = listing((load for source in study.sources for load in _loads(study, source)), 3)
    text = f"{who}, under {workloads or 'no load'}" + (f" on {sizes} of data." if sizes else ".")
    lengths = sorted(
        _rounded(source, length) for source, cell in valid if (length := raw.run(source.campaign, cell).seconds)
    )
    if lengths:
        usual = ("" if lengths[-1] < 1.2 * lengths[0] else "typically ") + format_length(lengths[len(lengths) // 2])
        text += f" {count(len(valid), 'valid run')} of {usual}"
        dates = listing(sorted(source.manifest.created[:10] for source in study.sources if source.manifest.created), 2)
        text += f", on {dates}." if dates else "."
    return text


def _rounded(source: Source, seconds: float) -> float:
    is_brief = (source.manifest.suite.duration or 1) < 1
    return round(seconds, 2) if is_brief and seconds < 1 else max(round(seconds), 1)


def _loads(study: Study, source: Source) -> Iterator[str]:
    if source.only_on_map:
        yield from (name for name in source.workloads if not source.operation(name))
        yield count(sum(bool(source.operation(name)) for name in source.workloads), "operation")
    for experiment in study.experiments_of(source):
        spec = source.manifest.suite.workload(experiment.workload)
        yield "the queries of a log" if spec and spec.queries else experiment.workload


def _stand_ins(study: Study) -> str:
    notes = [note for source in study.sources if source.manifest.origin == "run" for note in source.manifest.notes]
    taken = [note.partition(", which ")[0] for note in notes if STANDS_IN in note]
    absent = [note.partition(LEFT_OUT)[0] for note in notes if LEFT_OUT in note]
    return f"{listing(taken, 4) or 'None'}." + (f" Left out: {listing(absent, 4)}." if absent else "")


def weaknesses(study: Study) -> list[Weakness]:
    """The gravest first."""
    found = [weakness for source in study.sources for weakness in _of_source(study, source)]
    if unlike := hosts.unlike_hardware(study):
        sentence = f"The hosts differ in hardware ({listing(unlike, 5)}), so their results do not compare."
        found.append(Weakness("the hosts differ in hardware", sentence))
    return list(dict.fromkeys(found))


def _of_source(study: Study, source: Source) -> Iterator[Weakness]:
    manifest = source.manifest
    subject = "This campaign" if len(study.sources) == 1 else f"The campaign {source.name}"
    if source.campaign.alteration:
        yield Weakness("files were changed after they were measured", source.campaign.alteration)
    if emulated := listing((contender.label for contender in manifest.contenders if contender.emulated), 3):
        yield Weakness(
            "emulated timings are no measurement",
            f"{subject} ran {emulated} under emulation. Those timings are no measurement, and get no verdict.",
        )
    if rises := error_rises(source, study.points_of(source)):
        failing = listing((rise.contender_label for rise in rises), 3)
        yield Weakness(f"more attempts failed on {failing}", " ".join(rise_sentences(rises)))
    if manifest.demonstration:
        size = f" ({manifest.size} size)" if manifest.size else ""
        yield Weakness(
            "this is a demonstration, too short and too small to rank engines",
            f"{subject} is a demonstration{size}: its runs are too short and too small to rank engines.",
        )
    if source.valid and not any(len(point.repeats) > 1 for point in study.points_of(source)):
        yield Weakness("each point is a single run")
    if unfair := [found for found in source.audit.differences if found.reason == "unintended" or found.tolerated]:
        yield Weakness(
            f"the contenders did not run alike ({subjects(unfair, 2)})",
            f"{subject} is not a like-for-like comparison: its audit lists {count(len(unfair), 'unfair difference')}.",
        )
    if source.valid and len(manifest.contenders) > 1 and source.campaign.contenders.keys() - source.checkable:
        yield Weakness("the settings could not be checked")
    if missing := len(source.campaign.keys) - len(source.campaign.cells):
        state = f"is shard {manifest.shard[0]} of {manifest.shard[1]}" if manifest.shard else "is unfinished"
        lack = f"it lacks {missing:,} of {count(len(source.campaign.keys), 'planned cell')}"
        yield Weakness(lack, f"{subject} {state}: {lack}.")


def trust(study: Study) -> Pointer:
    if all(source.manifest.suite.check_only for source in study.sources):
        return Pointer("This is a check of what breaks. Nothing was timed.", "See the answer", "#answer")
    if not any(source.valid for source in study.sources):
        return Pointer("No cell has a valid result yet.", "See why", "#trust", "weak")
    if grave := weaknesses(study):
        text = f"Take this as a hint only: {listing((weakness.clause for weakness in grave), 3)}."
        return Pointer(text, "See the evidence", "#trust", "weak")
    repeats = [len(point.repeats) for source in study.sources for point in study.points_of(source) if point.valid]
    basis = f"{words.span(str(min(repeats)), str(max(repeats)))} repeats, and the audit found nothing unintended"
    lesser = [caveat for source in study.sources for caveat in caveats(study.points_of(source))]
    if lesser:
        more = f"; and {len(lesser) - 2} more" if lesser[2:] else ""
        text = f"Usable, with care: {basis}. But: {'; '.join(lesser[:2])}{more}."
        return Pointer(text, "See the evidence", "#trust", "doubtful")
    return Pointer(f"Well supported: {basis}.", "See the evidence", "#trust", "sound")
