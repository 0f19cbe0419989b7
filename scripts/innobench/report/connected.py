"""What the report says of a server that already ran."""

from collections.abc import Iterable, Iterator

from innobench.model.contender import Contender


def how_reached(contenders: Iterable[Contender]) -> Iterator[str]:
    for contender in contenders:
        if server := contender.connected:
            tls = f"TLS ({server.tls.upper()})" if server.tls else "no TLS"
            yield f"{contender.caution} It reported {server.version}, and was reached with {tls}."
