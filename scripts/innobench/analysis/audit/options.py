"""Options that a server did not take as they were written, or that only some contenders were given."""

from collections.abc import Collection, Iterator

from innobench.analysis.audit.evidence import Group, Pairs, Server, by_contender, differ, spread
from innobench.analysis.audit.model import ALLOWED, ASKED, Inequality
from innobench.analysis.audit.places import locate
from innobench.model.cell import Mismatch
from innobench.results.reader import Campaign
from innobench.settings import readback
from innobench.settings.intent import setting_for
from innobench.settings.kinds import show
from innobench.settings.known import SETTINGS
from innobench.settings.model import Target
from innobench.settings.option_file import read_file
from innobench.settings.options import POOL_SIZE, Option
from innobench.settings.server_files import shown_file
from innobench.util.grouping import grouped


def written(campaign: Campaign, server: Server) -> dict[str, Option]:
    """The lines of its my.cnf that are in force, by variable."""
    options = read_file(shown_file(campaign, server.start, "my.cnf"), server.target.engine)
    return {option.variable: option for option in options}


def mismatches_of(campaign: Campaign, server: Server) -> list[Mismatch]:
    """A run verified each start as it happened. Other people's logs are verified now, from their own my.cnf."""
    if campaign.manifest.origin == "run":
        return server.start.mismatches
    return readback.check_all(written(campaign, server).values(), server.seen)


def verb_of(mismatch: Mismatch) -> str:
    return "changed" if mismatch.kind == "differs" else mismatch.kind


def _outcome(mismatch: Mismatch) -> str:
    if mismatch.kind in ("ignored", "rejected"):
        return mismatch.kind
    return f"{verb_of(mismatch)} from {mismatch.requested} to {mismatch.effective}"


def departures(campaign: Campaign, groups: list[Group]) -> Iterator[Inequality]:
    """One entry for each option that some server ignored, clamped, rounded or changed."""
    cases = ((server, found) for group in groups for server in group for found in mismatches_of(campaign, server))
    for name, of_option in sorted(grouped(cases, lambda case: case[1].name).items()):
        outcomes = {
            site: [(server.contender.id, _outcome(mismatch)) for server, mismatch in at_site]
            for site, at_site in grouped(of_option, lambda case: case[0].site).items()
        }
        if all(mismatch.tolerated for _, mismatch in of_option):
            yield locate(campaign, groups, name, outcomes, "asked", f". {ALLOWED}", kind="option", tolerated=True)
        else:
            yield locate(campaign, groups, name, outcomes, "unintended", ".", kind="option")


def raw_options(campaign: Campaign) -> Iterator[Inequality]:
    """Raw options that the suite gave to only some contenders, and that no setting covers."""
    raw = {contender.id: Target(contender).raw for contender in campaign.manifest.contenders if contender.can.configure}
    for name in sorted({name for options in raw.values() for name in options} - {POOL_SIZE}):
        values = {contender: options.get(name, "not set") for contender, options in raw.items()}
        if differ(values.items()) and setting_for(name) is None:
            sentence = f"{name} was {spread(campaign, values)}. {ASKED}"
            yield Inequality(subject=name, kind="setting", reason="asked", values=values, sentence=sentence)


def _against_suite(campaign: Campaign, server: Server) -> Iterator[tuple[str, str, str]]:
    """The name, what the suite states, and what the server had."""
    suite = campaign.manifest.suite.document()
    tables = {key: table for key in ("settings", "my_cnf") if isinstance(table := suite.get(key), dict)}
    as_told = Target(server.contender.changed(**tables), server.target.pool_bytes)
    for name, setting in SETTINGS.items():
        # Words such as `auto` stand for values that were worked out for the pinned contenders.
        is_value = (wanted := setting.wanted(as_told)) is not None and wanted == setting.stated(as_told)
        if is_value and (found := server.effective(setting)) not in (None, show(wanted)):
            yield name, show(wanted), str(found)
    for mismatch in readback.check_all(as_told.raw_options, server.seen):
        yield mismatch.name, mismatch.requested, mismatch.effective


def unapplied(campaign: Campaign, groups: list[Group], reported: Collection[str]) -> Iterator[Inequality]:
    """Where a server that could not be configured differed from the suite, in anything that is not yet `reported`."""
    found: dict[tuple[str, str], Pairs] = {}
    for server in (server for group in groups for server in group if not server.contender.can.configure):
        for name, wanted, value in _against_suite(campaign, server):
            found.setdefault((name, wanted), []).append((server.contender.id, value))
    for (name, wanted), pairs in found.items():
        if name not in reported:
            values = by_contender(campaign, pairs)
            sentence = f"{name} was {spread(campaign, values)}. The suite's {wanted} was not applied."
            yield Inequality(subject=name, kind="setting", reason="connected", values=values, sentence=sentence)
