"""When a warm-up has done its job: the last two stretches of it look alike in every respect that it should settle."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from innobench.stats.steady.series import batch_means, jitter

SHORTEST_WINDOW = 10
THROUGHPUT_CHANGE = 0.03
NOISY_THROUGHPUT_CHANGE = 0.10
FILL_CHANGE = 0.005
DIRTY_CHANGE = 0.01
READS_CHANGE = 0.10
# Below one read for a hundred transactions the disk does not shape the result, however the count swings.
NEGLIGIBLE_READS = 0.01

_DATA, _DIRTY, _READS = (f"innodb_buffer_pool_{name}" for name in ("pages_data", "pages_dirty", "reads"))

Row = Mapping[str, float]


def warmed_up(tps: Sequence[float], status_rows: Sequence[Row]) -> str | None:
    """The reason to end the warm-up, or None to go on.

    `status_rows` are samples of SHOW GLOBAL STATUS by lower-case name, taken evenly over the same seconds as `tps`.
    The stretches grow with the warm-up, so that a slow climb cannot pass for a plateau by lasting long.
    """
    window = max(SHORTEST_WINDOW, len(tps) // 4)
    if len(tps) < 2 * window:
        return None
    span = min(len(status_rows) * window // len(tps), (len(status_rows) - 1) // 2)
    rows = status_rows[-2 * span - 1 :]
    if span < 1 or not _throughput_settled(tps[-2 * window :]):
        return None
    if any(name not in row for row in rows for name in (_DATA, _DIRTY, _READS)):
        return None
    first, middle, last = rows[0], rows[span], rows[-1]
    pages = max(last[_DATA], 1)
    dirty = [row[_DIRTY] for row in rows]
    earlier_reads, later_reads = middle[_READS] - first[_READS], last[_READS] - middle[_READS]
    if (
        last[_DATA] - first[_DATA] > 2 * FILL_CHANGE * pages
        or abs(fmean(dirty[-span:]) - fmean(dirty[1 : span + 1])) > DIRTY_CHANGE * pages + 2 * jitter(dirty)
        or abs(later_reads - earlier_reads) > READS_CHANGE * later_reads + NEGLIGIBLE_READS * sum(tps[-window:])
    ):
        return None
    return f"pool fill, disk reads, dirty pages and throughput settled after {len(tps)} s"


def _throughput_settled(tps: Sequence[float]) -> bool:
    batches = batch_means(tps, 10)
    earlier, later = fmean(batches[:5]), fmean(batches[5:])
    noise = min(jitter(batches) * math.sqrt(2 / 5), NOISY_THROUGHPUT_CHANGE * later)
    return min(batches) > 0 and abs(later - earlier) <= max(THROUGHPUT_CHANGE * later, noise)
