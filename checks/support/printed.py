"""What `run` and `compare` print into a pipe, without running a command."""

from innobench.analysis.compare.closing import closing
from innobench.analysis.compare.next_step import next_step
from innobench.analysis.compare.text import as_blocks
from innobench.analysis.compare.verdicts import compare
from innobench.util.terminal import plain


def closing_table(campaign):
    comparison = compare(campaign)
    figures, answer = closing(campaign, comparison, next_step([campaign], comparison))
    return plain([*figures, *answer])


def answer_of(campaign):
    """The last paragraph, on one line."""
    return " ".join(closing_table(campaign).rpartition("\n\n")[2].split())


def as_text(comparison, gate=None):
    return plain(as_blocks(comparison, gate))
