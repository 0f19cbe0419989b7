"""Judging a series of per-second throughput. Pure Python, since the measuring process calls it every second."""

from innobench.stats.steady.shape import Steadiness, classify, stalls
from innobench.stats.steady.stop import should_stop
from innobench.stats.steady.warmup import warmed_up

__all__ = ["Steadiness", "classify", "should_stop", "stalls", "warmed_up"]
