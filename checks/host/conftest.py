"""The order of the host checks, what their workers share, and fixtures for the tests of the page."""

import pytest

from support import sharing
from support.page import browser, rich, visit

__all__ = ["browser", "rich", "visit"]

# A worker takes one file at a time. These go first, so that no long one is left to run alone at the end.
LONGEST = """
    incompatibilities plain_nix multi_user study_suites remote_campaign run_faults stats_real reproduce_archive upgrade
    run_turns guides other_flakes settings_engines report_browser run_damage run_pauses report_reading run_isolation
    report_sharing report_filters engines_failing workloads_bundled run_connected run_inputs cluster_slurm
    upgrade_in_place isolation_choice engines_run overhead_command data_pip run_cautions nix_mirror
""".split()  # noqa: SIM905


def pytest_collection_modifyitems(items):
    places = {f"test_{name}.py": place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


@pytest.fixture(autouse=True)
def shared_snapshots(cache, common):
    yield
    cache.mkdir(exist_ok=True)
    sharing.exchange_snapshots(cache / "snapshots", common / "snapshots")
