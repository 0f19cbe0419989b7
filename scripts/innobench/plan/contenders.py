"""From the suite's requests to contenders with pinned engines and distinct names."""

from collections import Counter
from collections.abc import Mapping

from innobench import settings
from innobench.catalogue import Catalogue, kernels
from innobench.model.contender import Contender, RunningServer
from innobench.model.engine import Engine
from innobench.model.vm import VM
from innobench.plan.stand_ins import choose_engines
from innobench.suite.schema import ContenderSpec, Suite
from innobench.suite.values import with_ending
from innobench.suite.vms import isolation_of
from innobench.util.errors import InputError, nearest
from innobench.util.text import listing, slug
from innobench.util.units import parse_size


def _on_compiling(engines: list[Engine]) -> list[str]:
    compiled = listing(engine.id for engine in engines if engine.origin == "source")
    note = f"Compiled from source at first use, which the estimate of time leaves out: {compiled}."
    return [note] if compiled else []


def _kernel(spec: ContenderSpec, suite: Suite, catalogue: Catalogue) -> str:
    """Its series, if it runs in a virtual machine."""
    if isolation_of(spec, suite) != VM:
        return ""
    return kernels.choose(spec.kernel or suite.kernel or kernels.DEFAULT, catalogue.kernels)


def pin_engines(
    suite: Suite, catalogue: Catalogue, unbuilt: Mapping[str, str], running: Mapping[str, RunningServer]
) -> tuple[Suite, list[str]]:
    """The suite with an exact engine and a label for every contender, and notes on stand-ins and absentees."""
    choices = choose_engines(suite, catalogue, unbuilt, {label: found.engine for label, found in running.items()})
    notes = [f"The build of {engine_id} ended with: {cause}" for engine_id, cause in unbuilt.items()]
    notes += [choice.note for choice in choices if choice.note]
    found = [(choice.spec, choice.engine, bool(choice.note)) for choice in choices if choice.engine]
    if not found:
        raise InputError("none of the suite's engines is available", *notes, "Choose others with --engines.")
    series = {id(spec): _kernel(spec, suite, catalogue) for spec, _, _ in found}
    several = len(set(series.values()) - {""}) > 1

    def name_of(spec: ContenderSpec, engine: Engine) -> str:
        return f"{engine.id} on {series[id(spec)]}" if several and series[id(spec)] else engine.id

    entries = Counter(name_of(spec, engine) for spec, engine, _ in found if not spec.label)
    seen: Counter[str] = Counter()
    pinned = []
    names: dict[str, str] = {}
    for spec, engine, stands_in in found:
        label = spec.label or name_of(spec, engine)
        if not spec.label and entries[label] > 1:
            seen[label] += 1
            label = f"{label} #{seen[label]}"
        elif spec.label and stands_in:
            # A label that names the engine asked for must not pass the stand-in off as that engine.
            label = with_ending(spec.label, f" (as {engine.id})")
        pinned.append(
            spec.changed(engine=engine.id, label=label, stand_ins=[], optional=False) if spec.engine else spec
        )
        for name in (spec.engine, engine.id) if spec.engine else ():
            names.setdefault(name, label)
        names[(spec.label or label).lower()] = label
        names.setdefault(f"{spec.engine} on {series[id(spec)]}", label)
    baseline = names.get(suite.baseline.lower()) if suite.baseline else pinned[0].label
    if baseline is None:
        asked = suite.baseline or ""
        if all(asked.lower() not in (spec.engine, (spec.label or "").lower()) for spec in suite.contenders):
            raise InputError(f"the baseline {asked} is not a contender", nearest(asked, names))
        baseline = pinned[0].label
        notes.append(f"The baseline is {baseline}, since {asked} is left out.")
    notes += _on_compiling([engine for _, engine, _ in found])
    return suite.changed(contenders=pinned, baseline=baseline, builds=None), list(dict.fromkeys(notes))


def enter(suite: Suite, catalogue: Catalogue, running: Mapping[str, RunningServer]) -> list[Contender]:
    """The contenders of a suite that has been through `pin_engines`."""
    contenders: list[Contender] = []
    for place, spec in enumerate(suite.contenders, 1):
        label = spec.label or spec.engine
        if any(other.label.lower() == label.lower() for other in contenders):
            raise InputError(f"two contenders are labelled {label}", "Give each its own label.")
        name = slug(label)
        while any(other.id == name for other in contenders):
            name = f"{name}-{place}"
        if found := running.get(label):
            contenders.append(Contender(id=name, label=label, engine=found.engine, connected=found.facts))
            continue
        text = settings.adopt(settings.read_my_cnf(spec.my_cnf_file)) if spec.my_cnf_file else None
        # A whole my.cnf speaks for itself, so the suite can only give it the vendor's defaults.
        shared = text is None
        contenders.append(
            Contender(
                id=name,
                label=label,
                engine=catalogue.resolve(spec.engine),
                isolation=isolation_of(spec, suite),
                kernel=_kernel(spec, suite, catalogue),
                settings={**(suite.settings if shared else settings.under_a_file(suite.settings)), **spec.settings},
                my_cnf={**suite.my_cnf, **spec.my_cnf} if shared else spec.my_cnf,
                my_cnf_text=text,
                tolerate=sorted({*suite.tolerate, *spec.tolerate}),
                sweep=spec.swept,
            )
        )
        if spec.buffer_pool:
            pool = settings.pool_size(parse_size(spec.buffer_pool), contenders[-1:])
            contenders[-1] = contenders[-1].changed(pool_bytes=pool)
    return contenders
