"""What follows for a suite from its kernels and its virtual machines."""

from innobench.model.vm import VM
from innobench.suite.files import Document
from innobench.suite.schema import MAX_CONTENDERS, ContenderSpec, Suite
from innobench.suite.values import with_ending
from innobench.util.errors import InputError

_FOR_VMS = ("vm_cpus", "vm_memory")


def entries_for(request: str, listed: list[Document]) -> list[Document]:
    """For a name in --engines that the suite does not have. If all of its own contenders are in guests, so is this."""
    engine, on, kernel = request.partition(" on ")
    if on:
        return [{"engine": engine, "kernel": kernel}]
    places = [{key: entry[key] for key in ("isolation", "kernel") if entry.get(key)} for entry in listed]
    if not places or not all(place.get("kernel") or str(place.get("isolation")).lower() == VM for place in places):
        return [{"engine": request}]
    return [{"engine": request, **place} for at, place in enumerate(places) if place not in places[:at]]


def isolation_of(spec: ContenderSpec, suite: Suite) -> str:
    """Empty if the host is to choose. A contender's own kernel asks for a virtual machine, and so does the suite's."""
    if spec.connect:
        return ""
    return spec.isolation or (VM if spec.kernel else suite.isolation or (VM if suite.kernel else ""))


def in_vms(suite: Suite) -> list[ContenderSpec]:
    return [spec for spec in suite.contenders if isolation_of(spec, suite) == VM]


def _on_kernels(suite: Suite, kernels: list[str]) -> Suite:
    """Each contender on each kernel. Those that differed only in their kernels become one first."""
    if named := next((spec.label for spec in suite.contenders if spec.label and spec.kernel), None):
        raise InputError(f"{named} has a kernel of its own, which --kernels would replace", "Leave out one of the two.")
    plain = [spec if spec.connect else spec.changed(kernel=None) for spec in suite.contenders]
    baseline, crossed = suite.baseline, []
    for spec in (spec for place, spec in enumerate(plain) if spec not in plain[:place]):
        for kernel in kernels[: 1 if spec.connect else None]:
            label = with_ending(spec.label, f" on {kernel}") if spec.label and kernels[1:] else spec.label
            crossed.append(spec if spec.connect else spec.changed(kernel=kernel, label=label))
            if spec.label and not spec.connect and spec.label.lower() == (baseline or "").lower():
                baseline = label
    if len(crossed) > MAX_CONTENDERS:
        raise InputError(f"--kernels makes {len(crossed)} contenders, and the limit is {MAX_CONTENDERS}", "Name fewer.")
    return suite.changed(contenders=crossed, baseline=baseline, kernel=None)


def completed(suite: Suite, kernels: list[str], isolation: str | None) -> Suite:
    """`kernels` and `isolation` are those of the command line."""
    suite = _on_kernels(suite, kernels) if kernels else suite
    inside = in_vms(suite)
    for spec in suite.contenders:
        other = (isolation or spec.isolation or VM).strip().lower()
        if spec.kernel and other != VM:
            raise InputError(
                f"{spec.label or spec.engine} is to run on kernel {spec.kernel}, and isolation {other} has the host's",
                "Leave out the isolation or the kernel.",
            )
    if suite.kernel and suite.isolation not in (None, VM) and not inside:
        raise InputError(
            f"the suite names kernel {suite.kernel}, and isolation {suite.isolation} has the host's",
            'Write isolation = "vm", or leave out the kernel.',
        )
    if stray := next((key for key in ("kernel", *_FOR_VMS) if getattr(suite, key) and not inside), None):
        raise InputError(f"{stray} is for a virtual machine, and no contender has one", "Add --isolation vm.")
    if suite.crash and suite.drill != "recovery":
        raise InputError("crash is for the drill recovery", "Leave it out, or use the suite recovery.")
    if inside and (suite.in_place or suite.replicate or suite.dataset.datadir):
        raise InputError("a server's own files cannot be upgraded in a virtual machine", "Use another --isolation.")
    return suite


def with_crash(suite: Suite) -> Suite:
    """Unless the suite says how to crash, it is a power cut wherever all contenders can have one."""
    all_inside = len(in_vms(suite)) == len(suite.contenders)
    if suite.crash == "power" and not all_inside:
        raise InputError("only a virtual machine can lose power", "Add --isolation vm, or use --crash kill.")
    return suite.changed(crash="power") if suite.drill == "recovery" and all_inside and not suite.crash else suite
