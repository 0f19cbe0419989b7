"""A campaign's virtual machines: whether they can measure here, how large they are, and what they boot."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from innobench.campaign.forecast import memory
from innobench.campaign.planning import without_contenders
from innobench.catalogue import Catalogue, kernels
from innobench.catalogue.kernels import GuestImage
from innobench.catalogue.roots import holding_roots
from innobench.model.engine import Closure
from innobench.model.host import Finding
from innobench.model.manifest import Manifest
from innobench.model.vm import NO_KVM, Vm, closure_name
from innobench.plan.plan import Plan
from innobench.server.host import cpus
from innobench.server.host.machine import Machine
from innobench.server.isolation.backend import Obstacle
from innobench.server.local_host import HostOptions
from innobench.server.storage import Storage
from innobench.server.vm import kvm, processors
from innobench.server.vm.disk import Disk
from innobench.server.vm.guest import Design
from innobench.suite.schema import Suite
from innobench.suite.vms import in_vms
from innobench.util.errors import HostError
from innobench.util.locks import host_lock, this_process
from innobench.util.paths import cache_dir
from innobench.util.text import count

Say = Callable[[str], None]
EMULATED = "The virtual machines are emulated, so their timings are no measurement and get no verdict."


def kvm_obstacle(catalogue: Catalogue, kernel: str, say: Say) -> Obstacle | None:
    """Nothing is fetched unless KVM may work."""
    if known := kvm.lack(machine := Machine(cache_dir())):
        return known
    with host_lock(this_process("a trial of KVM"), say, shared=True), holding_roots() as roots:
        say(f"trying KVM with Linux {catalogue.kernels[kernel]}")
        return kvm.trial(catalogue, catalogue.build_guest(kernel, roots), machine)


def refusal(obstacle: Obstacle, *ways_out: str) -> HostError:
    return HostError(
        f"a virtual machine cannot measure on this host, since KVM {obstacle.cause}",
        f"QEMU said: {obstacle.output}" if obstacle.output else "",
        obstacle.advice,
        *(("To fix that, run:", f"  {obstacle.command}") if obstacle.command else ()),
        *ways_out,
    )


def require_kvm(suite: Suite, catalogue: Catalogue, say: Say) -> None:
    """For a search, which has nothing to go by without measurements."""
    kernel = next((spec.kernel or suite.kernel or kernels.DEFAULT for spec in in_vms(suite)), None)
    if kernel and (obstacle := kvm_obstacle(catalogue, kernels.choose(kernel, catalogue.kernels), say)):
        raise refusal(obstacle, "Or choose another --isolation.")


def all_optional(plan: Plan) -> bool:
    """Whether the suite can do without its virtual machines. With another baseline, it would ask another question."""
    baseline = next(contender for contender in plan.entered if contender.label == plan.suite.baseline)
    return not baseline.kernel and all(spec.optional for spec in in_vms(plan.chosen.suite))


def without_vms(plan: Plan, catalogue: Catalogue, why: str) -> Plan:
    return without_contenders(plan, in_vms(plan.chosen.suite), catalogue, why)


def require_cpus(plan: Plan) -> None:
    suite = plan.suite
    inside = processors.choose(suite.vm_cpus or processors.offered()).topology
    for server, client in ((suite.server_cpus, suite.client_cpus), (suite.replica.cpus, None)):
        try:
            cpus.split(inside, server, client)
        except HostError as error:
            offer = f"The virtual machine has {count(len(inside), 'CPU')}, which it numbers from 0."
            raise HostError(error.cause, offer, "Ask for fewer, or raise --vm-cpus.") from None


def settle(plan: Plan, stored: Manifest | None, catalogue: Catalogue, say: Say) -> tuple[Plan, bool]:
    """The plan that can run here, and whether its guests are emulated. A campaign that is continued keeps both."""
    if not plan.kernels:
        return plan, False
    earlier = [contender.vm for contender in stored.contenders if contender.vm] if stored else []
    if stored and not earlier:
        return (
            without_vms(plan, catalogue, f"{NO_KVM}, which the campaign began without") if all_optional(plan) else plan
        ), False
    if any(vm.emulated for vm in earlier):
        return plan, True
    require_cpus(plan)
    if not (obstacle := kvm_obstacle(catalogue, plan.kernels[0], say)):
        return plan, False
    if stored:
        raise refusal(obstacle, "The campaign began with KVM, so it needs that to go on.")
    if all_optional(plan):
        return without_vms(plan, catalogue, f"{NO_KVM}, which {obstacle.cause}"), False
    if plan.suite.slo:
        raise refusal(obstacle, "Or leave out --slo, whose search has nothing to go by under emulation.")
    if plan.chosen.size != "smoke":
        raise refusal(obstacle, "Or try it with --size smoke, which is emulated and measures nothing.")
    say(f"warning: KVM {obstacle.cause}. {EMULATED} They take some 20 times as long as planned.")
    return plan, True


def outlook(plan: Plan) -> str:
    """What can be said of KVM without booting anything."""
    if not (obstacle := kvm.lack(Machine(cache_dir()))):
        return "note: `run` first tries whether KVM boots a guest here, as `innobench doctor --isolation vm` does."
    can_emulate = plan.chosen.size == "smoke" and not plan.suite.slo
    outcome = "emulate its virtual machines, and measure nothing" if can_emulate else "refuse this plan"
    outcome = "leave out the virtual machines" if all_optional(plan) else outcome
    return f"warning: KVM {obstacle.cause}, so `run` would {outcome}. See `innobench doctor --isolation vm`."


def finding(catalogue: Catalogue, say: Say) -> Finding:
    """For `doctor`."""
    if not (obstacle := kvm_obstacle(catalogue, kernels.DEFAULT, say)):
        return Finding(check="isolation", level="ok", state="vm works, since KVM has booted a guest")
    state = [f"vm is emulated and measures nothing, since KVM {obstacle.cause}.", obstacle.advice]
    state += [f"QEMU said: {obstacle.output}"] if obstacle.output else []
    return Finding(check="isolation", level="warn", state=" ".join(state), advice=obstacle.command)


@dataclass(frozen=True)
class Vms:
    """By kernel. All have the same CPUs and memory."""

    images: Mapping[str, GuestImage] = field(default_factory=dict)
    machines: Mapping[str, Vm] = field(default_factory=dict)

    @property
    def closures(self) -> dict[str, Closure]:
        return {closure_name(kernel): image.closure for kernel, image in self.images.items()}

    @property
    def notes(self) -> list[str]:
        return [EMULATED] if any(vm.emulated for vm in self.machines.values()) else []

    def given_to(self, plan: Plan) -> Plan:
        entered = [entry.changed(vm=self.machines[entry.kernel]) if entry.kernel else entry for entry in plan.entered]
        return replace(plan, entered=entered) if self.machines else plan

    def designs(self, plan: Plan, catalogue: Catalogue, data_dir: Path, say: Say) -> dict[str, Design]:
        options = HostOptions(server_cpus=plan.suite.server_cpus, client_cpus=plan.suite.client_cpus)
        return {
            kernel: Design(catalogue, image, self.machines[kernel], Disk(Storage(data_dir), image), options, say)
            for kernel, image in self.images.items()
        }


def build(plan: Plan, catalogue: Catalogue, roots: Path, say: Say) -> dict[str, GuestImage]:
    images = {}
    for kernel in plan.kernels:
        say(f"getting Linux {catalogue.kernels[kernel]} and QEMU")
        images[kernel] = catalogue.build_guest(kernel, roots)
    return images


def sized(plan: Plan, images: Mapping[str, GuestImage], stored: Manifest | None, *, emulated: bool) -> Vms:
    """A campaign that is continued keeps its memory, although what is left of it may need less."""
    earlier = [contender.vm.memory_bytes for contender in stored.contenders if contender.vm] if stored else []
    amount, size = plan.suite.vm_cpus or processors.offered(), earlier[0] if earlier else memory.of_a_guest(plan)
    machines = {
        kernel: Vm(release=image.release, qemu=image.qemu, cpus=amount, memory_bytes=size, emulated=emulated)
        for kernel, image in images.items()
    }
    return Vms(images, machines)
