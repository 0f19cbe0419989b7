"""Nightly campaigns from given figures: in memory for simulations, or as result directories."""

from datetime import UTC, datetime, timedelta

import numpy as np

from innobench.jobs.history.model import Place
from innobench.jobs.history.reading import Appearance, PastCampaign
from innobench.model.manifest import Manifest
from support.synthetic import Measured, contender, write_campaign

METRICS = ("tps", "p95_ms")
BUILD = contender("mysql-8.4.2")
_MANIFEST = Manifest(origin="run", name="night", contenders=[BUILD], planned=[])


def in_memory(figures):
    """`figures` has an axis each for nights, metrics and points. A night's folder is its number."""
    places = [Place(scenario="rw-local", workload="w", tier="1G", threads=1 + at) for at in range(figures.shape[2])]

    def appearance(night):
        rows = zip(METRICS, night.tolist(), strict=False)
        own = {metric: {place: {1: value} for place, value in zip(places, row, strict=True)} for metric, row in rows}
        return Appearance(BUILD, BUILD.label, {}, own)

    return [PastCampaign(str(at), None, _MANIFEST, [appearance(night)], []) for at, night in enumerate(figures)]


def simulated(random, *, nights=100, noise=0.02, step_at=None, step=0.05, shape=(1, 1), tails=None):
    """Independent noise in each figure: normal, or Student's t with `tails` degrees of freedom. A step is a loss."""
    size = nights, *shape
    draws = random.standard_t(tails, size) * np.sqrt(1 - 2 / tails) if tails else random.standard_normal(size)
    figures = 1000 * np.exp(noise * draws)
    if step_at is not None:
        figures[step_at:, 0] *= 1 - step
        figures[step_at:, 1:] /= 1 - step
    return figures


def date_of(night):
    return (datetime(2026, 3, 1, 2, tzinfo=UTC) + timedelta(days=night)).isoformat()


def write_night(root, night, speeds, *, threads=(4,), cell=None, name=None, errors=0.0, **manifest):
    """`speeds` has each contender's TPS, or a list with one for each thread level. Each night wobbles a little."""
    cells = []
    for place, (who, speed) in enumerate(speeds):
        for level, tps in zip(threads, speed if isinstance(speed, list) else [speed] * len(threads), strict=True):
            wobble = 1 + 0.004 * np.sin(2.4 * night + 1.7 * place * night + level)
            runs = [tps and tps * wobble * (1 + repeat / 1000) for repeat in (1, 2)]
            log = {"seconds": 2, "errors": errors}
            cells += [Measured(who, one, level, at, log=log, **cell or {}) for at, one in enumerate(runs, 1)]
    folder = root / (name or f"night-{night}")
    return write_campaign(folder, cells, **{"created": date_of(night), **manifest}).root
