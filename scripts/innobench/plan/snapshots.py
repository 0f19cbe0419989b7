"""Which contenders can share a snapshot."""

import hashlib
import json

from innobench import settings
from innobench.results.model import Contender
from innobench.results.writer import slug


def snapshot_name(contender: Contender, dataset_key: object) -> str:
    """The same for contenders with one engine, one dataset and the same load-time settings."""
    subject = json.dumps([contender.engine.id, settings.load_key(contender), dataset_key], sort_keys=True)
    return f"{slug(contender.engine.id)}_{hashlib.sha256(subject.encode()).hexdigest()[:16]}"
