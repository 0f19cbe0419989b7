"""Fixtures that every folder of tests shares."""

import os
import shutil
import signal
import tarfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, settings

from support import sharing

# As in the built program. The arrays are small, and numpy's threads would spin on CPUs that other tests need.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
# Which examples a seed gives depends on the version of Hypothesis, so a property must also survive this search.
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=3000)
settings.load_profile("seeded")

# pt-mysql-summary takes a quarter of the CPU time of a short campaign. These files test it, or what it could disturb.
WITH_SUMMARY = """
    default_socket engines_run overhead_command privacy run_closed_output run_faults run_isolation run_pauses run_smoke
    users_files
""".split()  # noqa: SIM905
COMMON = pytest.StashKey[Path]()


def pytest_configure(config):
    """Linux shares the CPUs among sessions, and each server has its own. So must each worker, or they all starve."""
    if hasattr(config, "workerinput"):
        os.setsid()


class PassOnCtrlC:
    """The terminal does not reach the workers' sessions."""

    def pytest_keyboard_interrupt(self):
        for worker in psutil.Process().children():
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGINT)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config):
    config.pluginmanager.register(PassOnCtrlC())
    config.stash[COMMON] = folder = sharing.new_folder()
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["common"] = str(node.config.stash[COMMON])


@pytest.fixture(scope="session")
def scratch():
    """A folder on a real disk that a server's unprivileged user can enter, unlike pytest's own."""
    yield (folder := sharing.new_folder())
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def common(pytestconfig, scratch):
    """The same, but one for all of xdist's workers."""
    return Path(getattr(pytestconfig, "workerinput", {}).get("common", scratch))


@pytest.fixture(scope="session", autouse=True)
def cache(scratch):
    """Tests share their snapshots, added engines and host lock with each other, and never with the user."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INNOBENCH_CACHE", str(scratch / "cache"))
        patch.setenv("INNOBENCH_ENGINES", str(scratch / "engines"))
        patch.setenv("INNOBENCH_HOST_LOCK", str(scratch / "host.lock"))
        yield scratch / "cache"


@pytest.fixture(scope="module", autouse=True)
def summary_where_it_matters(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INNOBENCH_SKIP_SUMMARY", "0" if request.path.stem.removeprefix("test_") in WITH_SUMMARY else "1")
        yield


@pytest.fixture(scope="session")
def percona_archive():
    archive = Path(os.environ.get("INNOBENCH_SHARED", "../shared")) / "data" / "percona-2026.tar.xz"
    if not archive.is_file():
        pytest.skip(
            "Percona Lab's results carry no licence; set INNOBENCH_SHARED to a folder with data/" + archive.name
        )
    return archive.resolve()


@pytest.fixture(scope="session")
def percona_tree(percona_archive, scratch):
    with tarfile.open(percona_archive) as archive:
        archive.extractall(scratch, filter="data")
    return scratch / "percona-2026"


@pytest.fixture(scope="session")
def percona_campaign(percona_archive, common):
    from support.command import innobench

    return sharing.once(
        common / "percona-campaign", lambda out: innobench("import", percona_archive, "--out", out, expect=None)
    )


@pytest.fixture(scope="session")
def smoke_campaign(common):
    """One real campaign on the default engines. Tests that change it work on a copy."""
    from support.command import innobench

    isolation = "nspawn" if os.geteuid() == 0 else "none"
    run = partial(innobench, "run", "rw-local", "--size", "smoke", "--isolation", isolation, "--out")
    return sharing.once(common / "smoke", partial(run, env={"INNOBENCH_SKIP_SUMMARY": "0"}))
