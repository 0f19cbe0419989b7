"""Trying a configuration on an empty server, to learn at once all that the engine does not take."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field

from innobench import settings
from innobench.model.cell import Mismatch
from innobench.model.contender import Contender
from innobench.plan.server_spec import ServerSpec
from innobench.server import verification
from innobench.server.protocols import Server, ServerHost
from innobench.settings import readback
from innobench.settings.known import SETTINGS
from innobench.settings.model import DEFAULT, Target
from innobench.settings.options import POOL_SIZE, Option
from innobench.settings.verify import joint_refusal, rejection
from innobench.util.errors import RunFault


def lenient(spec: ServerSpec) -> ServerSpec:
    """A server stops at the first option that it lacks, but names all those that are tolerated, and so loose."""
    return spec.with_contender(tolerate=[*SETTINGS, *Target(spec.contender).raw, "open_files"])


def _without(spec: ServerSpec, variables: Collection[str]) -> ServerSpec:
    kept = {name: value for name, value in spec.contender.my_cnf.items() if Option(name).variable not in variables}
    return spec.with_contender(my_cnf=kept | dict.fromkeys(variables, DEFAULT))


def _starts(host: ServerHost, spec: ServerSpec) -> bool:
    try:
        host.start(lenient(spec), empty=True).close()
    except RunFault:
        return False
    return True


def culprits(host: ServerHost, spec: ServerSpec, fault: RunFault) -> list[Mismatch]:
    """The options that kept the server from starting. If its log names none, they are halved until one is left."""
    if named := settings.explain_rejection(spec.contender, "\n".join(fault.details)):
        return named
    options = {option.variable: option for option in Target(spec.contender).raw_options if option.variable != POOL_SIZE}
    names = list(options)
    if not names or not _starts(host, _without(spec, names)):
        raise verification.explain_failure(spec.contender, fault)
    good, bad = 0, len(names)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if _starts(host, _without(spec, names[middle:])) else (good, middle)
    complaints = [line for line in readback.complaints("\n".join(fault.details)) if "shared library" not in line]
    return [rejection(spec.contender, options[names[good]], next(iter(complaints), fault.cause))]


@dataclass
class Trials:
    """What each contender was found to reject, ignore or clamp, and the suite does not tolerate."""

    _found: dict[str, tuple[Contender, dict[str, Mismatch]]] = field(default_factory=dict)

    @contextmanager
    def trying(self, host: ServerHost, spec: ServerSpec) -> Iterator[Server | None]:
        """The server, without the options that it rejects. None if it rejects a setting."""
        server, found = None, list[Mismatch]()
        reduced = spec
        while server is None and not any(mismatch.source in SETTINGS for mismatch in found):
            try:
                server = host.start(lenient(reduced), empty=True)
            except RunFault as fault:
                found += culprits(host, reduced, fault)
                reduced = _without(spec, [mismatch.name for mismatch in found])
        with ExitStack() as stack:
            if server:
                stack.enter_context(closing(server))
                found += verification.verify(reduced, server.started.observation)
            for mismatch in found:
                if not mismatch.tolerated:
                    _, by_name = self._found.setdefault(spec.contender.id, (spec.contender, {}))
                    by_name.setdefault(mismatch.name, mismatch)
            try:
                yield server
            except RunFault as fault:
                raise verification.explain_failure(spec.contender, fault) from None

    def raise_any(self) -> None:
        if self._found:
            raise joint_refusal([(contender, list(found.values())) for contender, found in self._found.values()])
