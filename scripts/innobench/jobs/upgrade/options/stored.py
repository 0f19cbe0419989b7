"""The reviews of a my.cnf that a campaign has among its inputs."""

from contextlib import suppress

from innobench.jobs.upgrade.options.review import OptionReview
from innobench.results.reader import Campaign


def stored_reviews(campaign: Campaign) -> dict[str, OptionReview]:
    """By the contender's id."""
    found = {}
    for contender, stored in zip(campaign.manifest.contenders, campaign.manifest.suite.contenders, strict=False):
        if stored.my_cnf_review and (text := campaign.read(campaign.root / stored.my_cnf_review)):
            with suppress(ValueError):  # `verify` names a damaged one
                found[contender.id] = OptionReview.model_validate_json(text)
    return found
