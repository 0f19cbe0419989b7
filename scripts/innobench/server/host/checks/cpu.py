"""Whether the CPUs run at one speed, and for the benchmark alone."""

from innobench.server.host.checks.check import Advice, Check, State, write_command
from innobench.server.host.machine import Machine
from innobench.server.host.memory import cpu_quota

_CPU = "sys/devices/system/cpu"


class Governor(Check):
    name = "governor"
    unknown = "no frequency scaling is visible, as in most virtual machines"

    def read(self, machine: Machine) -> State | None:
        governors = {machine.text(f"{_CPU}/cpu{cpu.number}/cpufreq/scaling_governor") for cpu in machine.topology}
        names = sorted(filter(None, governors))
        return {"governor": ", ".join(names)} if names else None

    def describe(self, state: State) -> str:
        return str(state["governor"])

    def advise(self, state: State) -> Advice | None:
        if state["governor"] == "performance":
            return None
        command = write_command("performance", f"{_CPU}/cpu*/cpufreq/scaling_governor")
        return Advice("the clock follows the load, which slows runs with few threads", command)


class Turbo(Check):
    name = "turbo"
    unknown = "no switch is visible, as in most virtual machines"
    # Each driver's switch, and the value that means off.
    _SWITCHES = (("intel_pstate/no_turbo", "1"), ("cpufreq/boost", "0"))

    def read(self, machine: Machine) -> State | None:
        for switch, off in self._SWITCHES:
            if (value := machine.text(f"{_CPU}/{switch}")) is not None:
                return {"turbo": value != off, "turbo_switch": switch}
        return None

    def describe(self, state: State) -> str:
        return "on" if state["turbo"] else "off"

    def advise(self, state: State) -> Advice | None:
        switch = state["turbo_switch"]
        command = write_command(dict(self._SWITCHES)[switch], f"{_CPU}/{switch}")
        return Advice("the clock depends on temperature and on busy cores", command) if state["turbo"] else None


class Quota(Check):
    name = "cpu quota"

    def read(self, machine: Machine) -> State | None:
        quota = cpu_quota(machine)
        return {"cpu_quota": quota if quota and quota < len(machine.topology) else None}

    def describe(self, state: State) -> str:
        return f"{state['cpu_quota']:g} CPUs' worth of time" if state["cpu_quota"] else "none"

    def advise(self, state: State) -> Advice | None:
        why = "a control group pauses the server whenever it has used that"
        return Advice(why, "sudo systemd-run --scope --slice=- innobench run SUITE") if state["cpu_quota"] else None


class LoadAverage(Check):
    name = "load"

    def read(self, machine: Machine) -> State | None:
        text = machine.text("proc/loadavg")
        return {"load_average": float(text.split()[0])} if text else None

    def describe(self, state: State) -> str:
        return f"{state['load_average']:.2f} over the last minute"

    def advise(self, state: State) -> Advice | None:
        why = "other work would compete with the benchmark, so end it"
        return Advice(why, "ps -eo pid,pcpu,comm --sort=-pcpu | head") if state["load_average"] > 1 else None
