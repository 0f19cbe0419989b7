"""The copies of a start's private files that an archive has in their place."""

import hashlib
import hmac
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from innobench.jobs.upgrade.older.query_check import Answer, QueryCheck
from innobench.jobs.upgrade.older.remedies import remedy
from innobench.privacy.text import MASKED
from innobench.results.private import ANSWERS, MASKED_ANSWERS, MASKED_LOG
from innobench.settings.server_files import masked_log


def masked_copies(files: Mapping[str, str], log: Path | None = None) -> dict[str, str]:
    """Of those among a start's files that are private. `log` is the query log that it was tried on."""
    copies = {MASKED_LOG: masked_log(files["error.log"])} if "error.log" in files else {}
    if log and ANSWERS in files:
        copies[MASKED_ANSWERS] = _masked_check(QueryCheck.model_validate_json(files[ANSWERS]), log)
    return copies


def _masked_check(check: QueryCheck, log: Path) -> str:
    """A short answer can be found from its digest by trying. So each digest gets a key that only the log gives."""
    with log.open("rb") as stream:
        key = hashlib.file_digest(stream, partial(hashlib.blake2b, person=b"masked answers")).digest()

    def keyed(digest: str) -> str:
        return digest and hmac.digest(key, digest.encode(), "sha256")[:8].hex()

    def masked(answer: Answer) -> Answer:
        digests = {name: keyed(getattr(answer, name)) for name in ("ordered", "unordered", "before")}
        tie_broken = list(map(keyed, answer.tie_broken))
        return answer.changed(**digests, tie_broken=tie_broken, first_rows=[], remedy=remedy(answer))

    classes = [checked.changed(answers=list(map(masked, checked.answers))) for checked in check.classes]
    tables = {name: keyed(digest) for name, digest in check.tables.items()}
    return check.changed(classes=classes, tables=tables).model_dump_json(indent=1, context=MASKED)
