"""Slurm's own commands, called with the user's environment so that their configuration and SBATCH_* apply."""

import os
import shutil
import subprocess
from collections.abc import Sequence

from innobench.util.errors import HostError

_PATIENCE_SECONDS = 120


def require() -> None:
    for program in ("sbatch", "squeue"):
        if shutil.which(program) is None:
            raise HostError(
                f"{program} is not on PATH",
                "Submit from a Slurm login node. Without Slurm, use `run --shard I/N` on each host and then `merge`.",
            )


def _call(program: str, *arguments: str, fix: str) -> str:
    # squeue's variables filter and reshape what it prints.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    try:
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env=environment,
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise HostError(f"{program} did not answer in {_PATIENCE_SECONDS} s", "Check `scontrol ping`.") from None
    if done.returncode:
        raise HostError(f"{program} failed", done.stderr, fix)
    return done.stdout


def submit(arguments: Sequence[str]) -> str:
    """The new job's id."""
    fix = "Give your cluster's partition, account or time limit like --sbatch=--partition=NAME, and submit again."
    return _call("sbatch", "--parsable", *arguments, fix=fix).split()[-1].partition(";")[0]


def queued(name: str) -> dict[int | None, str]:
    """The ids of this user's unfinished jobs of one name, by their index in an array. Other jobs have None."""
    options = "--noheader", "--all", "--array", f"--user={os.getuid()}", f"--name={name}", "--format=%F %K"
    rows = (line.split() for line in _call("squeue", *options, fix="Check `scontrol ping`.").splitlines())
    return {int(task) if task.isdecimal() else None: job for job, task in rows}
