"""What a server's variables say of the engine and the tier."""

import pytest

from innobench.util.errors import InputError
from innobench.util.units import GIB, MIB
from support.foreign import import_files, noted, variables
from support.synthetic import sysbench_log

ROUNDED = 32 * GIB + 256 * MIB


def chunks(megabytes, instances):
    return {"innodb_buffer_pool_chunk_size": megabytes * MIB, "innodb_buffer_pool_instances": instances}


@pytest.mark.parametrize(
    ("tier", "shown", "stale"),
    [
        ("32G", variables(pool=ROUNDED, **chunks(128, 6)), False),
        ("200M", variables(pool=256 * MIB), False),
        ("1500M", variables(pool=2 * GIB), False),
        ("1001M", variables("11.4.10-MariaDB", "mariadb", 1008 * MIB, innodb_buffer_pool_chunk_size=0), False),
        ("32G", variables(pool=ROUNDED, **chunks(128, 8)), True),
        ("32G", variables(pool=ROUNDED + 768 * MIB, **chunks(128, 6)), True),
        ("32G", variables(pool=ROUNDED - 768 * MIB, **chunks(128, 6)), True),
        ("512M", variables(pool=GIB, **chunks(128, 8)), True),
    ],
    ids=lambda value: "variables" if "\t" in str(value) else None,
)
def test_a_pool_that_the_server_rounded_up_is_not_stale(tmp_path, tier, shown, stale):
    _, cells, notes = import_files(tmp_path, {f"pool-{tier}/run.txt": sysbench_log(9), f"pool-{tier}/vars.txt": shown})
    assert list(cells["tier"]) == [tier]
    assert (noted(notes, "vars.txt", "stale"), noted(notes, "vars.txt", "rounded")) == (stale, not stale)


@pytest.mark.parametrize(
    ("other", "given", "tiers"),
    [(32 * GIB, [], {32 * GIB}), (ROUNDED, ["32G"], {32 * GIB}), (31 * GIB, [], {31 * GIB, ROUNDED})],
)
def test_a_rounded_pool_stays_in_the_tier_of_its_rivals(tmp_path, other, given, tiers):
    files = {"a/run.txt": sysbench_log(8), "a/vars.txt": variables("8.0.40", pool=other, **chunks(128, 6))}
    files |= {"b/run.txt": sysbench_log(9), "b/vars.txt": variables(pool=ROUNDED, **chunks(128, 6))}
    _, cells, _ = import_files(tmp_path, files, tier=given)
    assert set(cells["buffer_pool_bytes"]) == tiers


def shown_variables(version, comment="Source distribution"):
    rows = variables(version, version_comment=comment)
    return f"Warning: Using a password can be insecure.\nVariable_name\tValue\nauto_increment_increment\t1\n{rows}"


def test_show_variables_is_known_under_any_name(tmp_path):
    files = {f"sb.{threads}.log": sysbench_log(threads, threads=threads) for threads in (4, 8)}
    _, cells, notes = import_files(
        tmp_path, files | dict.fromkeys(["sb.show.1", "sb.show.2"], shown_variables("5.7.44"))
    )
    assert cells[["engine", "tier"]].to_numpy().tolist() == [["mysql-5.7.44", "2G"]] * 2
    assert not [note for note in notes if "left out" in note]


@pytest.mark.parametrize(
    "files",
    [
        {"show.1": shown_variables("5.7.44"), "show.2": shown_variables("8.0.40")},
        {"show.1": shown_variables("8.0.45-36")},
        {"show.thr64": shown_variables("5.7.44")},
    ],
)
def test_variables_that_leave_a_doubt_name_no_engine(tmp_path, files):
    with pytest.raises(InputError, match="--engine"):
        import_files(tmp_path, {"thr4.log": sysbench_log(9)} | files)
