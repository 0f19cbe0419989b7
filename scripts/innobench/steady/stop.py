"""When a measurement's mean is known well enough."""

from collections.abc import Sequence

from innobench.steady.series import batch_means, deviation, mean


def should_stop(tps: Sequence[float], limit: float = 900) -> str | None:
    """The reason to stop after these seconds of a measurement that may last `limit` seconds, or None to go on."""
    if not max(30, limit / 5) <= len(tps) < limit or mean(tps) <= 0:
        return None
    error = 2.26 * deviation(batch_means(tps, 10)) / 10**0.5 / mean(tps)
    return f"mean known to within {error:.1%} after {len(tps)} s" if error < 0.005 else None
