"""`--adaptive` on real servers. The rules themselves are tested on stored and simulated series."""

from innobench.results import sysbench
from innobench.results.reader import open_campaign
from support.command import innobench
from support.plans import brief_suite


def test_repeats_are_added_up_to_the_cap_while_a_verdict_is_open(tmp_path):
    # No run of a second can show equivalence within this margin, and one repeat leaves any verdict open.
    suite = brief_suite(
        tmp_path,
        contenders=[{"engine": "mariadb-10.11"}] * 2,
        margin="0.01%",
        caps={"repeats": 2, "warmup": 2},
        warmup={"read": 0, "write": 1, "ramp": 0, "settle": 0},
    )
    arguments = ["run", *suite, "--adaptive", "--out", tmp_path / "out"]
    assert "adding 2 cells" in innobench(*arguments).stderr
    campaign = open_campaign(tmp_path / "out")
    assert [(cell.repeat, cell.status, cell.stopped) for cell in campaign.cells] == [
        (repeat, "ok", "duration") for repeat in (1, 1, 2, 2)
    ]
    assert len(campaign.manifest.planned) == 4
    assert all(sysbench.parse(campaign.text(s, "warmup-write.txt")).seconds >= 2 for s in campaign.starts.values())
    assert "adding" not in innobench(*arguments).stderr
    innobench("verify", campaign.root)
