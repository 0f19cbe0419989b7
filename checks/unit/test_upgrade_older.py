"""Which differences are findings, in the answers that earlier releases stored."""

import pytest

from innobench.jobs.upgrade.older.migration import migrated
from innobench.jobs.upgrade.older.outcomes import left_out, outcomes
from innobench.jobs.upgrade.older.query_check import Answer, CheckedClass, QueryCheck
from innobench.jobs.upgrade.older.remedies import remedy

SAME = {"number": 1, "text": "", "rows": 2, "ordered": "ab", "unordered": "{ab}"}
OTHER_ROWS = {"ordered": "ac", "unordered": "{ac}"}


def check(query="select a from t", table="digest", **answer):
    checked = CheckedClass(id="1", query=query, kind="read", example="", calls=1, answers=[Answer(**SAME | answer)])
    return QueryCheck(classes=[checked], tables={"shop.t": table})


def outcome(ours, theirs=None, **both):
    return outcomes(check(**both | ours), check(**both | (theirs or {})))["1"]


@pytest.mark.parametrize(
    ("ours", "both", "status"),
    [
        ({}, {}, "ok"),
        ({"ordered": "ba"}, {}, "ok"),
        ({"ordered": "ba"}, {"promise": "ordered", "tie_broken": ["ab", "ba"]}, "ok"),
        (
            {"ordered": "ba", "tie_broken": ["ba", "ba"]},
            {"promise": "ordered", "tie_broken": ["ab"] * 2},
            "different-result",
        ),
        (OTHER_ROWS, {}, "different-result"),
        (OTHER_ROWS, {"promise": "count"}, "not-comparable"),
        ({"rows": 1}, {"promise": "count"}, "different-result"),
        (OTHER_ROWS, {"query": "select uuid() from t"}, "not-comparable"),
        ({**OTHER_ROWS, "repeatable": False}, {}, "not-comparable"),
        ({**OTHER_ROWS, "table": "another"}, {}, "not-comparable"),
        ({**OTHER_ROWS, "table": "another"}, {"query": "select t from u"}, "different-result"),
        ({**OTHER_ROWS, "table": "another"}, {"query": "select a from crm.t"}, "different-result"),
        ({**OTHER_ROWS, "table": "another"}, {"query": "select a from u, `Shop`.`T`"}, "not-comparable"),
        ({"code": 1064}, {"query": "select uuid() from t"}, "error"),
    ],
)
def test_a_difference_counts_only_where_sql_allows_none(ours, both, status):
    found = outcome(ours, **both)
    assert (found.status, found.is_finding) == (status, status in ("error", "different-result"))


def test_what_fails_on_both_is_no_finding_and_what_fails_anywhere_is_not_timed():
    assert not outcome({}, code=1146).is_finding
    checks = {"old": check(), "new": check(), "other": check(code=1064)}
    assert left_out(checks, "old") == {"1": "it fails on other"}


def test_stored_answers_become_findings_and_count_only_the_calls_that_were_tried():
    answers = {"old": check(), "new": check(**OTHER_ROWS), "same": check()}
    checks = migrated(answers, "old", {name: name for name in answers})
    assert [finding.subjects for finding in checks["new"].findings] == [["select a from t"]]
    assert not checks["same"].findings and checks["same"].queries[0].compared == 1


def test_only_a_warning_that_the_baseline_lacks_is_new():
    found = outcome({"warnings": {1287: "old", 1681: "new"}}, {"warnings": {1287: "old"}}).new_warnings
    assert {code: str(text) for code, text in found.items()} == {1681: "new"}


@pytest.mark.parametrize(
    ("text", "near", "said"),
    [
        ("SELECT rank FROM t", "FROM t", "Write `rank`"),
        ("SELECT a, manual FROM t", "manual FROM t", "Write `manual`"),
        ("SELECT a FROM t, LATERAL (SELECT 1) u", "(SELECT 1) u", "does not have that syntax"),
    ],
)
def test_advice_fits_the_syntax_error(text, near, said):
    assert said in remedy(
        Answer(number=1, text=text, code=1064, error=f"the right syntax to use near '{near}' at line 1")
    )


def test_a_changed_answer_keeps_its_texts_and_the_keys_that_are_stored():
    before = check(text="SELECT 'Zebedee'", code=1062, error="Duplicate entry 'Zebedee' for key 'a'", promise="count")
    [checked] = before.classes
    after = before.changed(classes=[checked.changed(answers=[checked.answers[0].changed(rows=2)])])
    assert after == before and '"promise":"count"' in after.model_dump_json()
