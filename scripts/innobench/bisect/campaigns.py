"""Each measurement of a search is an ordinary campaign, so it is verified, can be reported, and resumes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from innobench.analysis import raw
from innobench.analysis.compare.model import Metric
from innobench.analysis.points import results_of
from innobench.bisect.evidence import Block
from innobench.campaign.run import run_campaign
from innobench.campaign.sudo import giving_back
from innobench.catalogue import Catalogue
from innobench.errors import InnobenchError, InputError
from innobench.plan.planner import make_plan
from innobench.report.output import write_html
from innobench.results.reader import Campaign, open_campaign
from innobench.results.writer import slug
from innobench.suite.loader import Chosen
from innobench.suite.schema import ContenderSpec, Suite

_GO_ON = "What was measured stays in --out. To step over a release between the ends, add --skip ENGINE."


@dataclass(frozen=True)
class Campaigns:
    """`suite` has one point."""

    suite: Suite
    catalogue: Catalogue
    metric: Metric
    out: Path

    def __call__(self, name: str, engines: Sequence[str]) -> list[Block]:
        folder = self.out / slug(name)
        contenders = [ContenderSpec.model_validate({"engine": engine, "label": engine}) for engine in engines]
        chosen = Chosen(folder.name, "", self.suite.model_copy(update={"contenders": contenders}))
        try:
            with giving_back(folder):
                run_campaign(make_plan(chosen, self.catalogue), self.catalogue, folder)
                write_html([campaign := open_campaign(folder)], folder / "report.html", ["."])
            return blocks_of(campaign, self.metric)
        except InnobenchError as error:
            raise InputError(error.cause, *error.details, _GO_ON, engine=error.engine) from None


def blocks_of(campaign: Campaign, metric: Metric) -> list[Block]:
    """The repeats in which every engine has a figure."""
    values = {
        side.contender.label: result.values[metric]
        for side in results_of(campaign).values()
        for result in side.points.values()
    }
    complete = sorted(set.intersection(*map(set, values.values())))
    if not complete:
        engine = min(values, key=lambda engine: len(values[engine]))
        own = (
            raw.outcome(campaign, cell)
            for cell in campaign.cells
            if campaign.contenders[cell.contender].label == engine
        )
        cause = next((cause or status for status, cause in own if status != "ok"), "it has no figures").splitlines()[0]
        raise InputError(f"{engine} gave no result: {cause}", f"Its logs are in {campaign.root}.", engine=engine)
    return [{engine: found[repeat] for engine, found in values.items()} for repeat in complete]
