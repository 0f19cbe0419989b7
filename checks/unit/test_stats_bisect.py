"""The search over made-up releases, and how it reads its campaigns."""

import json

import pytest

from innobench import catalogue
from innobench.jobs.bisect import point, text
from innobench.jobs.bisect.campaigns import Campaigns, blocks_of
from innobench.suite.loader import Overrides, load
from innobench.util.errors import InputError
from support.releases import bisect_outcomes, search
from support.synthetic import write_campaign

STEP = [100] * 4 + [70] * 4


@pytest.mark.parametrize("after", [70, 140])
@pytest.mark.parametrize("culprit", range(1, 8))
def test_the_release_is_found_wherever_it_is(culprit, after):
    answer = search([100] * culprit + [after] * (8 - culprit))
    assert (answer.kind, answer.last_good, answer.first_bad) == ("found", f"r{culprit - 1}", f"r{culprit}")
    assert len(answer.steps) <= 3


def test_an_engine_that_does_not_start_is_stepped_over():
    answer = search([100] * 6 + [70] * 2, broken=["r4"])
    assert (answer.kind, answer.first_bad) == ("found", "r6")
    assert [(step.engine, step.cause) for step in answer.steps if step.side == "skipped"] == [
        ("r4", "r4 did not start")
    ]


def test_an_end_that_does_not_start_is_an_error():
    with pytest.raises(InputError, match="r7 did not start"):
        search(STEP, broken=["r7"])


@pytest.mark.parametrize(
    ("speeds", "options", "kind", "words"),
    [
        (STEP, {}, "found", "r4 changed the result"),
        (STEP, {"broken": ["r4"]}, "range", "one of r4, r5,"),
        (STEP, {"skip": ["r3"]}, "range", "one of r3, r4,"),
        ([100, 70, 70], {"broken": ["r1"]}, "range", "one of r1, r2,"),
        ([100 - 5 * place for place in range(8)], {}, "gradual", "gradual"),
        ([100] * 3 + [80] * 3 + [64] * 2, {}, "gradual", "gradual"),
        ([100] * 4 + [97] * 4, {"noise": 0.2}, "noisy", "--repeats"),
        ([100] * 8, {}, "unchanged", "equivalent"),
    ],
)
def test_each_kind_of_answer_is_explained(speeds, options, kind, words):
    answer, releases = search(speeds, **options), [f"r{place}" for place in range(len(speeds))]
    assert answer.kind == kind
    assert words in " ".join(text.as_text(answer, releases, "throughput").split())
    assert json.loads(json.dumps(text.as_document(answer, releases, "throughput"), allow_nan=False))["kind"] == kind


def test_noise_rarely_blames_the_wrong_release():
    found = bisect_outcomes(45, loss=0.2, noise=0.05)
    assert found.count("wrong") <= 1
    assert found.count("right") >= 30


def test_blocks_need_every_engine(tmp_path):
    figures = {"mysql-8.0.19": {4: [100, None, 102]}, "mysql-8.0.20": {4: [50, 51, 52]}}
    blocks = blocks_of(write_campaign(tmp_path / "some", figures), "tps")
    assert [list(block.values()) for block in blocks] == [[100, 50], [102, 52]]
    with pytest.raises(InputError, match="lost connection") as raised:
        blocks_of(write_campaign(tmp_path / "none", figures | {"mysql-8.0.21": {4: [None] * 3}}), "tps")
    assert raised.value.engine == "mysql-8.0.21"


def test_one_point_is_cut_from_the_suite():
    def narrowed(**keys):
        return point.narrow(load("gate", "smoke", Overrides(keys)).suite, keys.keys() & point.AXES)

    assert (narrowed(tiers="64M").tiers, narrowed().threads) == (["64M"], [16])
    for keys, words in (({"threads": "1,4"}, "one point"), ({"repeats": "1"}, "noise")):
        with pytest.raises(InputError, match=words):
            narrowed(**keys)


def test_an_engine_that_cannot_run_the_suite_is_named_by_its_error(tmp_path):
    suite, pins = load("gate", "smoke", Overrides(settings={"thread_pool": "on"})).suite, catalogue.load()
    engines = [pins.resolve(name).id for name in ("mariadb-10.11", "mysql-8.4")]
    with pytest.raises(InputError, match="--skip") as raised:
        Campaigns(suite, pins, "tps", tmp_path)("step", engines)
    assert raised.value.engine == engines[1]
