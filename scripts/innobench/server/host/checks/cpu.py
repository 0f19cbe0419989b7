"""Whether the CPUs run at one speed, and for the benchmark alone."""

from innobench.server.host.cgroups import cpu_quota
from innobench.server.host.checks.result import NOT_SHOWN, Result, write_command
from innobench.server.host.machine import Machine

_CPU = "sys/devices/system/cpu"
# Each driver's switch, and the value that means off.
_TURBO_SWITCHES = {"intel_pstate/no_turbo": "1", "cpufreq/boost": "0"}


def governor(machine: Machine) -> Result:
    governors = {machine.text(f"{_CPU}/cpu{cpu.number}/cpufreq/scaling_governor") for cpu in machine.topology}
    if not (names := ", ".join(sorted(filter(None, governors)))):
        return Result("no frequency scaling is visible, as in most virtual machines")
    return Result(names, {"governor": names}).warn_if(
        names != "performance",
        "the clock follows the load, which slows runs with few threads",
        write_command("performance", f"{_CPU}/cpu*/cpufreq/scaling_governor"),
    )


def turbo(machine: Machine) -> Result:
    for switch, off in _TURBO_SWITCHES.items():
        if (value := machine.text(f"{_CPU}/{switch}")) is not None:
            on = value != off
            return Result("on" if on else "off", {"turbo": on, "turbo_switch": switch}).warn_if(
                on, "the clock depends on temperature and on busy cores", write_command(off, f"{_CPU}/{switch}")
            )
    return Result("no switch is visible, as in most virtual machines")


def quota(machine: Machine) -> Result:
    cpus = cpu_quota(machine)
    if not cpus or cpus >= len(machine.topology):
        return Result("none", {"cpu_quota": None})
    return Result(f"{cpus:g} CPUs' worth of time", {"cpu_quota": cpus}).warn(
        "a control group pauses the server whenever it has used that",
        "sudo systemd-run --scope --slice=- innobench run SUITE",
    )


def load_average(machine: Machine) -> Result:
    if not (text := machine.text("proc/loadavg")):
        return NOT_SHOWN
    load = float(text.split()[0])
    return Result(f"{load:.2f} over the last minute", {"load_average": load}).warn_if(
        load > 1, "other work would compete with the benchmark, so end it", "ps -eo pid,pcpu,comm --sort=-pcpu | head"
    )
