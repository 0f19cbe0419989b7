"""What `run` and `upgrade` print and write once a campaign has ended. Only this loads the libraries of analysis."""

from pathlib import Path

from innobench.analysis.compare.closing import closing_table
from innobench.analysis.queries import findings, text
from innobench.campaign.run import Outcome
from innobench.cli.common import say
from innobench.errors import Exit
from innobench.plan.describe import worth_quoting
from innobench.plan.planner import Plan
from innobench.report.output import write_html
from innobench.report.study import ReportOptions
from innobench.results.outputs import write_whole
from innobench.results.reader import Campaign, open_campaign
from innobench.results.targets import beginning, is_free
from innobench.results.verify import OPTION_FILES
from innobench.settings.includes import for_production


def _may_write(target: Path, text: bytes) -> bool:
    """A campaign always gives the same text, so any other is the user's, who may have put the passwords back."""
    if target.parent.is_symlink() or target.parent.is_file():
        return False
    return is_free(target, lambda path: beginning(path, len(text) + 1) == text)


def _hand_over_option_files(campaign: Campaign) -> None:
    """Each candidate's my.cnf is among the inputs, under a name that nobody would look for."""
    manifest = campaign.manifest
    for contender, stored in zip(manifest.contenders, manifest.suite.contenders, strict=True):
        if stored.my_cnf_review and stored.my_cnf_file and contender.id != manifest.baseline:
            target = campaign.root / OPTION_FILES / f"{contender.id}.cnf"
            text = for_production(campaign.read(campaign.root / stored.my_cnf_file) or "").encode()
            if _may_write(target, text):
                write_whole(target, text, private=True)
                say(f"The my.cnf for {contender.label} is {target}")
            else:
                say(f"{target} is left as it is, since it is not what innobench wrote for {contender.label}.")
                say("To get that my.cnf, move this one away and give the same command again.")


def conclude(plan: Plan, out: Path, outcome: Outcome, *, literals: bool) -> Exit:
    campaign = open_campaign(out, damaged=outcome.damage.cells)
    logs = findings.of_campaign(campaign)
    parts = [closing_table(campaign), *(text.as_text(campaign, log, literals=literals) for log in logs)]
    print("\n" + "\n\n".join(filter(None, parts)) + "\n", flush=True)
    _hand_over_option_files(campaign)
    if logs:
        say(f"{out} holds copies of the dump and the log, with any personal data in them. Take care in sharing it.")
    if plan.demonstration:
        say(worth_quoting(plan))
    if outcome.damage.changes:
        say("\n  ".join([f"{out} is damaged. These files do not match their checksums:", *outcome.damage.lines]))
    if outcome.failed_cells:
        say(f"Failed cells: {outcome.failed_cells}. To try them again, add --retry-failed --out {out}")
    elif outcome.damage.changes:
        say("Restore them from a copy. --retry-failed sets a damaged attempt or profile aside, and notes the loss.")
    elif outcome.faults:
        say(f"Every cell is there, but faults on the way: {outcome.faults}. Failed attempts are in {out / 'attempts'}")
    write_html([campaign], out / "report.html", ReportOptions(literals=literals))
    print(out / "report.html")
    breaks = any(own.breaks for log in logs for own in log.candidates)
    if breaks or outcome.failed_cells or outcome.faults or outcome.damage.changes:
        return Exit.FINDING
    return Exit.UNDECIDED if any(log.nothing_ran for log in logs) else Exit.DONE
