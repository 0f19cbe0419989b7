"""The headings under which `--help` and the manual list the options of a command that has many.

A flag means the same in every command, so one table serves them all.
"""

from typing import Any

_FLAGS = {
    "Your data": "--dump --datadir --queries --my-cnf-file --literals",
    "What to compare": "--engines --engine --builds --baseline --sweep --skip",
    "What to measure": "--suite --size --workloads --workload --tiers --tier --threads --rates --rate --slo "
    "--distribution --alter --open-transaction --crash --rows --metric "
    "--check-only --in-place --replicate --profile --instructions",
    "Server settings": "--set --my-cnf --tolerate --memory --try --fix --exclude --free",
    "Time and precision": "--budget --duration --repeats --interleave --adaptive --margin --seed --pairs --windows "
    "--cells --group-size",
    "Rebuilding": "--yes --from-source --force",
    "Where it runs": "--isolation --kernels --vm-cpus --vm-memory --data-dir --server-cpus --client-cpus --server "
    "--server-address --shard",
    "Slurm": "--shards --sbatch --any-node --wait --dry-run",
    "Results": "--out --retry-failed --only --json --configs --build",
}
OTHERS = "Other options"
_HEADINGS = {flag: heading for heading, flags in _FLAGS.items() for flag in flags.split()}
_FEWEST = 10


def option_groups(command: Any) -> dict[str, list[Any]]:
    """Its options by heading. A short list needs none, and then there are no groups."""
    options = [option for option in command.params if option.param_type_name == "option" and not option.hidden]
    if sum(option.opts[0] in _HEADINGS for option in options) < _FEWEST:
        return {}
    groups = {
        heading: [option for option in options if _HEADINGS.get(option.opts[0], OTHERS) == heading]
        for heading in (*_FLAGS, OTHERS)
    }
    return {heading: members for heading, members in groups.items() if members}


def show_in_groups(command: Any) -> None:
    if not (groups := option_groups(command)):
        return

    def format_options(ctx: Any, formatter: Any) -> None:
        arguments = [argument for argument in command.params if argument.param_type_name == "argument"]
        sections = {"Arguments": arguments, **groups, OTHERS: [*groups.get(OTHERS, []), command.get_help_option(ctx)]}
        for heading, members in sections.items():
            if records := [record for member in members if (record := member.get_help_record(ctx))]:
                with formatter.section(heading):
                    formatter.write_dl(records)

    command.format_options = format_options
