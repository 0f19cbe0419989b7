"""Each measurement of a search is an ordinary campaign, so it is verified, can be reported, and resumes."""

import collections
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue

from innobench.analysis.compare.model import Metric
from innobench.analysis.points import sides_of
from innobench.bisect.evidence import Block, Unmeasurable
from innobench.errors import Exit
from innobench.results.reader import Campaign, open_campaign
from innobench.results.writer import slug

_GO_ON = "What was measured stays in --out. To step over a release between the ends, add --skip ENGINE."


@dataclass(frozen=True)
class Campaigns:
    """`suite` is a resolved suite of one point. `setpriv` ties each campaign's life to this process."""

    suite: dict[str, JsonValue]
    metric: Metric
    out: Path
    setpriv: Path

    def __call__(self, name: str, engines: Sequence[str]) -> list[Block]:
        folder = self.out / slug(name)
        file = folder.with_name(f"{folder.name}.json")
        contenders = [{"engine": engine, "label": engine} for engine in engines]
        self.out.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({**self.suite, "contenders": contenders}, indent=1) + "\n")
        code, tail = self._run(file, folder)
        if code not in (Exit.DONE, Exit.FINDING) or not (folder / "manifest.json").is_file():
            raise failure(tail, engines)
        return blocks_of(open_campaign(folder), self.metric)

    def _run(self, file: Path, folder: Path) -> tuple[int, list[str]]:
        """The campaign's exit code and last messages, which are passed on as they come."""
        command = [sys.executable, "-m", "innobench", "run", str(file), "--out", str(folder)]
        tail: collections.deque[str] = collections.deque(maxlen=60)
        with subprocess.Popen(
            [str(self.setpriv), "--pdeathsig", "TERM", *command],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                for line in process.stderr or ():
                    tail.append(line.rstrip())
                    print(f"  {tail[-1]}", file=sys.stderr, flush=True)
            except BaseException:
                process.send_signal(signal.SIGINT)
                process.communicate()
                raise
        if process.returncode == Exit.INTERRUPTED:
            raise KeyboardInterrupt
        return process.returncode, list(tail)


def failure(tail: Sequence[str], engines: Sequence[str]) -> Unmeasurable:
    """The ends have run before, so an error that names an engine between them is that engine's."""
    places = [place for place, line in enumerate(tail) if line.startswith("error: ")]
    if not places:
        return Unmeasurable(None, "a campaign ended without a result", *tail[-3:], _GO_ON)
    cause, *details = (line.strip().removeprefix("error: ") for line in tail[places[-1] :])
    named = (engine for engine in engines[1:-1] if re.search(rf"{re.escape(engine)}(?!\.?\d)", cause))
    return Unmeasurable(next(named, None), cause, *details, _GO_ON)


def blocks_of(campaign: Campaign, metric: Metric) -> list[Block]:
    """The repeats in which every engine has a figure."""
    values = {
        side.contender.label: repeats.values[metric]
        for side in sides_of(campaign).values()
        for repeats in side.points.values()
    }
    complete = sorted(set.intersection(*map(set, values.values())))
    if not complete:
        engine = min(values, key=lambda engine: len(values[engine]))
        causes = (
            cell.cause or cell.status
            for cell in campaign.cells
            if cell.status != "ok" and campaign.contenders[cell.contender].label == engine
        )
        cause = next(causes, "it has no figures").splitlines()[0]
        raise Unmeasurable(engine, f"{engine} gave no result: {cause}", f"Its logs are in {campaign.root}.", _GO_ON)
    return [{engine: found[repeat] for engine, found in values.items()} for repeat in complete]
