"""The host of a campaign's pinned contenders and the servers that already run, as one host."""

from innobench.plan.server_spec import ServerSpec
from innobench.server.existing import ExistingHost
from innobench.server.protocols import Server, ServerHost, Survey
from innobench.server.storage import Snapshot


class Hosts(ServerHost):
    def __init__(self, own: ServerHost, existing: ExistingHost) -> None:
        self.isolations = own.isolations
        self.shared_with_client = own.shared_with_client
        self._own = own
        self._existing = existing

    def _of(self, spec: ServerSpec) -> ServerHost | ExistingHost:
        return self._existing if spec.login else self._own

    def survey(self, *, probe: bool) -> Survey:
        return self._own.survey(probe=probe)

    def claim(self, holder: str) -> None:
        self._own.claim(holder)

    def load(self, spec: ServerSpec) -> Snapshot:
        return self._of(spec).load(spec)

    def check_snapshot(self, spec: ServerSpec) -> None:
        if not spec.login:
            self._own.check_snapshot(spec)

    def start(self, spec: ServerSpec, *, empty: bool = False) -> Server:
        return self._of(spec).start(spec, empty=empty)
