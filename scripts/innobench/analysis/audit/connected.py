"""What is known of a server that already ran, beyond its variables."""

from collections.abc import Iterator

from innobench.analysis.audit.model import Inequality
from innobench.model.contender import Contender
from innobench.results.reader import Campaign
from innobench.settings.known.server import TLS


def known_settings(contender: Contender) -> dict[str, bool]:
    """Its counters cannot tell whether sysbench used TLS, since they also count other people's logins."""
    return {TLS.name: bool(contender.connected.tls)} if contender.connected else {}


def unpinned(campaign: Campaign) -> Iterator[Inequality]:
    for contender in campaign.manifest.contenders:
        if contender.connected:
            values = dict.fromkeys(campaign.contenders, "") | {contender.id: "already runs"}
            sentence = f"{contender.caution} Its host, build and other clients are unknown."
            yield Inequality(subject="server", kind="host", reason="connected", values=values, sentence=sentence)
