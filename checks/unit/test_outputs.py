"""What an output may replace, and who can read it. checks/real/test_users_files.py has every command's refusals."""

import os
import re
import shutil
import tarfile
from types import SimpleNamespace

import pytest

from innobench.campaign.stored import stored_campaign
from innobench.campaign.sudo import giving_back
from innobench.jobs.upgrade.options.handover import Handover, write_files
from innobench.report import figure_files
from innobench.results import checksums, marks
from innobench.results.layout import STAGING
from innobench.results.packed import folder_of
from innobench.results.writer import Writer
from innobench.server.remote.service import HostService
from innobench.server.storage import Storage
from innobench.util.errors import InputError
from innobench.util.files import whole_file, write_whole
from support.command import invoke
from support.plans import SMALL
from support.shards import write_shard
from support.surroundings import chart, state, write
from support.synthetic import write_campaign


@pytest.fixture(autouse=True)
def open_umask():
    umask = os.umask(0)
    yield
    os.umask(umask)


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    return write_campaign(tmp_path_factory.mktemp("campaign"), {"mysql-8.4.2": {1: [100]}}).root


def mode(path):
    return path.stat().st_mode & 0o777


def done(*words):
    result = invoke(*words)
    assert result.exit_code == 0, repr(result.exception)


def refused(*words):
    error = invoke(*words).exception
    return isinstance(error, InputError) and "is not an earlier output" in str(error)


def test_a_private_file_is_so_from_its_first_byte_and_no_file_is_widened(tmp_path):
    with whole_file(tmp_path / "private", private=True):
        assert [mode(draft) for draft in tmp_path.iterdir()] == [0o600]
    for before, private, after in ((0o640, False, 0o640), (0o664, True, 0o600), (0o400, True, 0o400)):
        (tmp_path / "private").chmod(before)
        write_whole(tmp_path / "private", b"new", private=private)
        assert mode(tmp_path / "private") == after
    write_whole(tmp_path / "open", b"")
    assert mode(tmp_path / "open") == 0o666


def test_any_export_replaces_any_other_and_an_empty_file(campaign, tmp_path):
    (out := tmp_path / "table").touch()
    for table in ("cells", "samples", "telemetry", "transactions", "queries", "slo", "trials"):
        for layout in ("csv", "json", "parquet"):
            done("export", campaign, "--table", table, "--format", layout, "--out", out)
    done("export", campaign, "--metrics", "tps", "--out", out)
    done("export", campaign, "--out", out)
    assert refused("report", campaign, "--out", out)
    out.write_text(out.read_text().replace("\n", ",my_remark\n"))
    assert refused("export", campaign, "--out", out)
    assert refused("export", campaign, "--out", write(tmp_path / "cut.parquet", "PAR1 and no more"))


def test_what_holds_a_users_values_is_private(campaign, tmp_path):
    done("export", campaign, "--table", "queries", "--literals", "--out", tmp_path / "queries.csv")
    done("report", campaign, "--literals", "--out", tmp_path / "report.html")
    write(tmp_path / "prod.cnf", "[mysqld]\nmax_connections = 900\n")
    suite = write(tmp_path / "suite.toml", SMALL + 'my_cnf_file = "prod.cnf"\n')
    done("plan", suite, "--configs", tmp_path / "configs")
    assert {mode(path) for path in tmp_path.glob("configs/mariadb*")} == {0o666}
    assert {mode(path) for path in tmp_path.glob("configs/mysql*")} == {0o600}
    assert mode(tmp_path / "queries.csv") == mode(tmp_path / "report.html") == 0o600


def test_a_sent_file_is_private_and_is_freed_by_clean(tmp_path, monkeypatch):
    monkeypatch.setenv("INNOBENCH_CACHE", str(tmp_path / "cache"))
    service, sha256 = HostService({}, print), checksums.digest(write(tmp_path / "dump.sql", "rows"))
    for piece in (b"ro", b"ws"):
        service.append_to_file(sha256, piece)
        assert {mode(path) for path in tmp_path.glob("cache/snapshots/**/*")} == {0o600, 0o700}
    assert service.finish_file(sha256, "dump.sql").read_text() == "rows"
    assert Storage(tmp_path / "cache").clean().freed and not any(tmp_path.glob("cache/snapshots/*"))


def test_an_archive_cannot_open_the_folder_that_it_is_unpacked_in(campaign, tmp_path):
    campaign.chmod(0o755)
    with tarfile.open(tmp_path / "study.tar", "w") as archive:
        archive.add(campaign, ".")
    assert mode(folder_of(tmp_path / "study.tar")) == 0o700


def test_only_a_reports_own_figures_are_replaced_or_removed(campaign, tmp_path):
    report, folder = tmp_path / "r.md", tmp_path / "r-figures"
    done("report", campaign, "--out", report)
    figure, *others = sorted(folder.iterdir())
    whole = figure.read_bytes()
    # As before figures had a mark, with one that the next report lacks, and the user's copy of that.
    bare = whole.replace(figure_files.marked(figure.name, b""), b"")
    assert bare != whole
    for name in (figure.name, "08-gone.png", "09-kept.png"):
        write(folder / name, bare)
    write(folder / "10-my-chart.png", chart())
    shown = "![gone](r-figures/08-gone.png)\n\n![mine](r-figures/10-my-chart.png)\n\n## "
    report.write_text(re.sub("^## ", shown, report.read_text(), count=1, flags=re.MULTILINE))
    done("report", campaign, "--out", report)
    assert set(folder.iterdir()) == {figure, *others, folder / "09-kept.png", folder / "10-my-chart.png"}
    assert figure.read_bytes() == whole

    write(figure, chart())
    before = state(tmp_path)
    assert refused("report", campaign, "--out", report) and state(tmp_path) == before
    figure.unlink()
    report.write_text(report.read_text() + "\nMy conclusion.\n")
    assert refused("report", campaign, "--out", report)


def test_a_default_name_is_no_licence_to_replace(campaign, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy = shutil.copytree(campaign, tmp_path / "copy")
    done("archive", campaign, "--no-programs", "--out", "study.tar")
    for name in ("copy/report.html", "copy/report.md", "report.html", "study.html", "history.html"):
        write(tmp_path / name, "mine")
    assert refused("report", copy) and refused("report", copy, "--format", "markdown")
    assert refused("report", copy, campaign) and refused("report", "study.tar") and refused("history", copy)


def test_another_programs_manifest_makes_no_campaign(campaign, tmp_path):
    write(tmp_path / "manifest.json", '{"name": "my site"}')
    done("export", campaign, "--out", tmp_path / "source/cells.csv")


@pytest.mark.parametrize("name", ["report.html", "inputs/dump.sql", "source/patch.diff", "source/flake.nix"])
def test_a_campaign_that_measured_nothing_is_begun_again_only_if_it_holds_nothing_of_the_users(tmp_path, name):
    write_shard(tmp_path, 1, cells=())
    assert stored_campaign(tmp_path) is None
    write(tmp_path / name, "mine")
    with pytest.raises(InputError, match=name):
        stored_campaign(tmp_path)


def test_what_a_killed_run_began_is_known_by_its_mark(tmp_path):
    marks.make_marked(tmp_path / STAGING)
    for name in ("source/flake.nix", "inputs/0123456789abcdef-dump.sql", "schema.json"):
        write(tmp_path / name, "half")
    assert stored_campaign(tmp_path) is None
    write(tmp_path / "inputs/dump.sql", "mine")
    with pytest.raises(InputError, match="nothing is lost"):
        stored_campaign(tmp_path)


def test_a_link_in_the_place_of_the_staging_folder_is_not_followed(tmp_path):
    (tmp_path / STAGING).symlink_to(write(tmp_path / "mine/cell/notes", "mine").parents[1])
    with pytest.raises(InputError, match="is a link"):
        Writer(tmp_path)


def test_a_my_cnf_that_the_user_has_edited_stays(tmp_path, capsys):
    contenders = [SimpleNamespace(id="new", label="new", engine=SimpleNamespace(id="mysql-8.4.8"))]
    campaign = SimpleNamespace(root=tmp_path, manifest=SimpleNamespace(contenders=contenders, baseline="old"))
    files = {"mysql-8.4.8": Handover("[mysqld]\n", [])}
    for _ in range(2):
        write_files(files, campaign)
        assert "The my.cnf for new is" in capsys.readouterr().err
    assert mode(tmp_path / "my-cnf/new.cnf") == 0o600
    edited = write(tmp_path / "my-cnf/new.cnf", "[mysqld]\nreport_password = x\n")
    write_files(files, campaign)
    assert "report_password" in edited.read_text() and "is left as it is" in capsys.readouterr().err


@pytest.mark.parametrize("is_campaign", [True, False])
def test_sudo_gives_back_only_what_innobench_made(tmp_path, monkeypatch, is_campaign):
    out, given = tmp_path / "out", set()
    manifest = write_shard(out, 1) / "manifest.json" if is_campaign else write(out / "manifest.json", "{}")
    theirs = {write(out / "notes/todo", "mine"), write(tmp_path / "outside/file", "mine")}
    (out / "inputs").symlink_to(tmp_path / "outside")
    monkeypatch.setenv("SUDO_UID", str(out.stat().st_uid))
    monkeypatch.setattr("innobench.campaign.sudo.is_root", lambda: True)
    monkeypatch.setattr("os.chown", lambda path, *_, **__: given.add(path))
    with giving_back(out):
        made = write(out / "attempts/new/cell.json", "{}")
    assert made in given and (manifest in given) == is_campaign
    assert not theirs & {path.resolve() for path in given}
