"""The order of the host checks, what their workers share, and fixtures for the tests of the page."""

import pytest

from support import sharing
from support.page import browser, rich, visit

__all__ = ["browser", "rich", "visit"]

# A worker takes one file at a time. These go first, so that no long one is left to run alone at the end.
LONGEST = """
    multi_user stats_real remote_campaign run_faults reproduce_archive upgrade study_suites run_turns other_flakes
    settings_engines report_browser guides overhead_command run_isolation workloads_bundled run_connected report_reading
    engines_run nix_mirror isolation_choice run_damage run_pauses
""".split()  # noqa: SIM905


def pytest_collection_modifyitems(items):
    places = {f"test_{name}.py": place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


@pytest.fixture(autouse=True)
def shared_snapshots(cache, common):
    yield
    cache.mkdir(exist_ok=True)
    sharing.exchange_snapshots(cache / "snapshots", common / "snapshots")
