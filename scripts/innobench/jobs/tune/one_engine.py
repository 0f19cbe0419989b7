"""Tuning one engine, from its first run to its answer."""

import math
from dataclasses import dataclass
from functools import partial

from innobench.analysis.compare.model import Verdict
from innobench.analysis.points import mean
from innobench.jobs.tune import costs, memory, reading
from innobench.jobs.tune.answer import EngineAnswer, Unproved
from innobench.jobs.tune.bench import BEST, Servers
from innobench.jobs.tune.coverage import Coverage, coverage_of, unseen
from innobench.jobs.tune.handing_over import effects_of, hand_over
from innobench.jobs.tune.search.exploring import Standing
from innobench.jobs.tune.search.model import Changes, seconds_spent
from innobench.jobs.tune.search.space import Space
from innobench.jobs.tune.search.strategy import Found, Search
from innobench.jobs.tune.words import as_lines
from innobench.results.reader import Campaign, open_campaign
from innobench.util.progress import say
from innobench.util.text import count
from innobench.util.units import format_duration


@dataclass(frozen=True)
class Tuned:
    """`best` has the changes that were proved. `campaign` is the proof, or the first run if there was none."""

    servers: Servers
    best: Changes
    campaign: Campaign
    answer: EngineAnswer


def _tell(servers: Servers, standing: Standing) -> None:
    if servers.is_catching_up:
        return
    last = servers.rounds[-1]
    done = f"{last.stage}, {count(len(last.runs), 'configuration')} {'in turns' if last.in_turns else 'alone'}"
    if failed := sum(bool(run.problem) for run in last.runs):
        done += f" ({failed} failed)"
    best = f"about {math.expm1(standing.gain):+.0%} with {as_lines(standing.best)}" if standing.best else "the start"
    servers.progress.of_round(seconds_spent(servers), f"{done}. Best so far: {best}")


def _without_gain(coverage: Coverage, unproved: Unproved | None, margin: float) -> Verdict:
    """A winner that looked clearly better in its proof, but with too much noise, leaves the question open."""
    is_likely = unproved and not unproved.problem and (not unproved.gain or unproved.gain.ratio > 1 + 2 * margin)
    return "equivalent" if coverage.is_enough and not is_likely else "inconclusive"


def _answer(servers: Servers, found: Found, campaign: Campaign) -> Tuned:
    job, start = servers.job, servers.choice.start
    problem = found.problem or (costs.objection(campaign) if found.proof else "")
    gain = found.gain if found.is_proved(job.margin) and not problem else None
    best, proof = (found.winner, found.proof) if gain else ({}, None)
    unproved = Unproved(changes=found.winner, gain=found.gain, problem=problem) if found.winner != best else None
    runs = [run for measured in ([proof] if proof else servers.rounds) for run in measured.runs if run.figure]
    before, after = ([run for run in runs if run.changes == changes] for changes in ({}, best))
    cells = [cell for cell in campaign.cells if best and cell.contender == BEST]
    variables = reading.variables_of(campaign, cells[0]) if cells else start.seen.variables
    # A campaign raises a limit that is too low for its load, and the file does not.
    limit = {name: value for name, value in start.target.raw.items() if name == "max_connections"}
    connections, for_connections = memory.for_connections(variables | limit)
    used = max(run.memory_bytes or 0 for run in after)
    coverage, effects = coverage_of(servers, found), effects_of(servers, best, found.gains)
    path, notes = hand_over(servers, effects)
    cautions = costs.of_proof(servers, best, campaign) if gain else ()
    answer = EngineAnswer(
        engine=start.target.engine.id,
        contender=servers.subject.label,
        file=str(path),
        changes=job.wishes.fixed | servers.choice.lines(best),
        **(dict(gain) if gain else {"ratio": 1, "low": 1, "high": 1, "repeats": 0}),
        verdict="faster" if gain else _without_gain(coverage, unproved, job.margin),
        interleaved=bool(proof and proof.in_turns),
        start=mean([run.figure or 0 for run in before]),
        best=mean([run.figure or 0 for run in after]),
        effects=effects,
        fixed=job.wishes.fixed,
        unproved=unproved,
        **coverage._asdict(),
        excluded=servers.choice.excluded,
        runs=sum(len(measured.runs) for measured in servers.rounds),
        seconds=round(seconds_spent(servers), 1),
        pool_bytes=servers.choice.pool_bytes(best),
        memory_bytes=used,
        connections=connections,
        all_connections_bytes=used + for_connections,
        cautions=[*cautions, *memory.on_files_pool(job, servers.subject, used), *unseen(servers, best), *notes],
        course=found.course,
    )
    return Tuned(servers, best, campaign, answer)


def tune_engine(servers: Servers, budget: float) -> Tuned:
    options = count(len({step.option for step in servers.choice.steps}), "option")
    say(f"\n{servers.subject.label}: searching {options} for up to {format_duration(budget)}")
    servers.begin()
    seconds, seed = budget - servers.proof_overhead, servers.job.suite.seed
    found = Search(Space(servers.choice.steps), servers, seconds, seed, partial(_tell, servers)).run()
    return _answer(servers, found, open_campaign(servers.place("proof")) if found.proof else servers.first.campaign)
