"""Campaigns in virtual machines: the shortest real ones, and made-up ones."""

from innobench.model.vm import Vm
from innobench.util.units import GIB
from support.command import export, innobench
from support.plans import brief_suite
from support.synthetic import contender

QEMU = "qemu"
# Emulation takes minutes for each start of MySQL, and more on a busy host.
PATIENCE = 3000
TINY = {"tables": 1, "rows": 1000}
# Many commits, and a redo log that is synced so rarely that a crash nearly always falls after one that is not.
_RARE_SYNCS = {"innodb_flush_log_at_timeout": 5}


def vm_suite(folder, **keys):
    return brief_suite(folder, **{"isolation": "vm", "dataset": TINY, "duration": 2, **keys})


def run(arguments, out, *more, **options):
    return innobench("run", *arguments, "--out", out, *more, timeout=PATIENCE, **options)


def crashed(folder, durabilities, *, crash="power", seed=1, vm_cpus=None):
    """The drill recovery for each pair of engine and commit_durability. Its label is the two, with a blank between."""
    contenders = [
        {"engine": engine, "label": f"{engine} {durability}", "settings": {"commit_durability": durability}}
        for engine, durability in durabilities
    ]
    keys = {"extends": "recovery", "workloads": ["oltp_update_non_index"], "my_cnf": _RARE_SYNCS, "seed": seed}
    run(
        vm_suite(folder, **keys, contenders=contenders, crash=crash, vm_cpus=vm_cpus), out := folder / f"{crash}-{seed}"
    )
    return out


def lost_commits(campaign):
    return {row["contender"]: float(row["lost_commits"]) for row in export(campaign)}


def lost_with_write(folder, engine, campaign):
    """A cut that comes just after a sync loses nothing. Then there is a second one."""
    label = f"{engine} write"
    lost = lost_commits(campaign)[label]
    return lost or lost_commits(crashed(folder, [(engine, "write")], seed=2, vm_cpus=1))[label]


def in_vm(label, kernel="6.12.1", **changes):
    vm = Vm(**{"release": kernel, "qemu": "10.0.0", "cpus": 4, "memory_bytes": 8 * GIB, "emulated": False, **changes})
    plain = contender("mariadb-10.11.18")
    return plain.changed(id=label, label=label, isolation="vm", kernel=kernel.rpartition(".")[0], vm=vm)
