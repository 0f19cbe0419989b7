import re

import pytest
from typer.testing import CliRunner

from innobench.cli.app import COMMANDS, app, load_command
from innobench.cli.option_groups import OTHERS, option_groups
from support.command import innobench, invoke


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_plain_help(name):
    shown = CliRunner().invoke(app, [name, "--help"], prog_name="innobench")
    assert shown.exit_code == 0
    assert shown.output.startswith(f"Usage: innobench {name} ")
    assert "\\[" not in shown.output


def test_commands_are_listed_by_job():
    shown = invoke("--help").output
    assert sorted(re.findall(r"^  ([a-z]+)  ", shown, re.MULTILINE)) == sorted(COMMANDS)
    assert re.search(r"^Read results:\n  compare ", shown, re.MULTILINE)


@pytest.mark.parametrize("name", ["run", "plan", "submit", "upgrade", "bisect", "reproduce"])
def test_a_long_list_of_options_has_headings_and_loses_no_option(name):
    command, shown = load_command(name), invoke(name, "--help").output
    flags = [parameter.opts[0] for parameter in command.params if parameter.param_type_name == "option"]
    assert sorted(re.findall(r"^  (--[a-z-]+)", shown, re.MULTILINE)) == sorted([*flags, "--help"])
    assert "\nTime and precision:\n" in shown
    assert OTHERS not in option_groups(command), "Give the new flag its place in cli/option_groups.py"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_in_lower_case(name):
    command = load_command(name)
    commands = [command, *getattr(command, "commands", {}).values()]
    flags = [flag for command in commands for parameter in command.params for flag in parameter.opts]
    assert [flag for flag in flags if flag.startswith("--") and not flag.islower()] == []


@pytest.mark.parametrize("usage", ["run [OPTIONS] SUITE", "report [OPTIONS] DIR...", "compare [OPTIONS] DIR [NEWER]"])
def test_arguments_are_named_as_in_the_manual(usage):
    shown = CliRunner().invoke(app, [usage.split()[0], "--help"], prog_name="innobench")
    assert shown.output.splitlines()[0] == f"Usage: innobench {usage}"


@pytest.mark.parametrize(
    ("typed", "offered"), [("rep", "reproduce"), ("run rw-", "rw-local"), ("run --thr", "--threads")]
)
def test_the_shell_completes_commands_suites_and_options(typed, offered):
    env = {
        "_INNOBENCH_COMPLETE": "complete_bash",
        "COMP_WORDS": f"innobench {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert offered in innobench(env=env).stdout.split()
