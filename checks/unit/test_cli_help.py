import pytest
from typer.testing import CliRunner

from innobench.cli.app import COMMANDS, app
from support.command import innobench


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_plain_help(name):
    shown = CliRunner().invoke(app, [name, "--help"], prog_name="innobench")
    assert shown.exit_code == 0
    assert shown.output.startswith(f"Usage: innobench {name} ")
    assert "\\[" not in shown.output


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
