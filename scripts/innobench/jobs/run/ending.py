"""What `run` and `upgrade` print and write once a campaign has ended. Only this loads the libraries of analysis."""

from collections.abc import Mapping
from pathlib import Path

from innobench.analysis.compare.closing import closing_table
from innobench.campaign.forecast.describe import worth_quoting
from innobench.campaign.run import Outcome
from innobench.cli.common import say
from innobench.jobs.report.output import write_html
from innobench.jobs.upgrade.findings import findings, text
from innobench.jobs.upgrade.options.handover import Handover
from innobench.plan.plan import Plan
from innobench.results.layout import OPTION_FILES
from innobench.results.reader import Campaign, open_campaign
from innobench.results.targets import beginning, is_free
from innobench.util.errors import Exit
from innobench.util.files import write_whole
from innobench.util.text import listing, wrap


def _may_write(target: Path, text: bytes) -> bool:
    """A campaign always gives the same text, so any other is the user's, who may have put the passwords back."""
    if target.parent.is_symlink() or target.parent.is_file():
        return False
    return is_free(target, lambda path: beginning(path, len(text) + 1) == text)


def _hand_over_option_files(campaign: Campaign, option_files: Mapping[str, Handover]) -> None:
    for contender in campaign.manifest.contenders:
        if (file := option_files.get(contender.engine.id)) and contender.id != campaign.manifest.baseline:
            target, text = campaign.root / OPTION_FILES / f"{contender.id}.cnf", file.text.encode()
            if _may_write(target, text):
                write_whole(target, text, private=True)
                say(f"The my.cnf for {contender.label} is {target}")
                if file.missing:
                    names = listing(file.missing, len(file.missing))
                    say(wrap(f"It lacks what may be secret. Copy these lines from your own file: {names}.", "  "))
            else:
                say(f"{target} is left as it is, since it is not what innobench wrote for {contender.label}.")
                say("To get that my.cnf, move this one away and give the same command again.")


def conclude(plan: Plan, out: Path, outcome: Outcome, option_files: Mapping[str, Handover], *, literals: bool) -> Exit:
    """`option_files` are those that `upgrade` has for the user, by engine."""
    campaign = open_campaign(out, damaged=outcome.damage.cells, literals=literals)
    logs = findings.of_campaign(campaign)
    parts = [closing_table(campaign), *(text.as_text(campaign, log) for log in logs)]
    print("\n" + "\n\n".join(filter(None, parts)) + "\n", flush=True)
    _hand_over_option_files(campaign, option_files)
    if plan.suite.has_user_data:
        say(f"{out} holds copies of your inputs, with any personal data in them. To share it, use `innobench archive`.")
    if plan.chosen.demonstration:
        say(worth_quoting(plan))
    if outcome.damage.changes:
        say("\n  ".join([f"{out} is damaged. These files do not match their checksums:", *outcome.damage.lines]))
    if outcome.failed_cells:
        say(f"Failed cells: {outcome.failed_cells}. To try them again, add --retry-failed --out {out}")
    elif outcome.damage.changes:
        say("Restore them from a copy. --retry-failed sets a damaged attempt or profile aside, and notes the loss.")
    elif outcome.faults:
        say(f"Every cell is there, but faults on the way: {outcome.faults}. Failed attempts are in {out / 'attempts'}")
    write_html([campaign], out / "report.html")
    print(out / "report.html")
    breaks = any(candidate.breaks for log in logs for candidate in log.candidates)
    if breaks or outcome.failed_cells or outcome.faults or outcome.damage.changes:
        return Exit.FINDING
    return Exit.UNDECIDED if any(log.nothing_ran for log in logs) else Exit.DONE
