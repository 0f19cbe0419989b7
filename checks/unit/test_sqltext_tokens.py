"""The tokenizer, and the readers that are built from its rules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.sqltext.splitter import split
from innobench.sqltext.statements import quotes_close, statements, used_database
from innobench.sqltext.tokens import tokens, words

TRAPS = [b";", b"#", b"-- ", b"/*", b"/*!", b"/*+", b"\xff", b"$$", b" ", b"x"]


def made_of(*pieces):
    return st.lists(st.sampled_from([*TRAPS, *pieces]), max_size=6).map(b"".join)


def quoted(quote, *pieces):
    inside = made_of(b"\n", b"*/", b"QQ", *(bytes([other]) for other in b"'\"`" if other != quote[0]), *pieces)
    return inside.map(lambda text: quote + text.replace(b"Q", quote) + quote)


strings = quoted(b"'", b"\\Q", b"\\\\") | quoted(b'"', b"\\Q", b"\\\\")
lexemes = (
    strings | quoted(b"`", b"\\") | st.sampled_from([b"SELECT", b"t1", b"1.5e-3", b"0xFF", b"-", b"*", b"/", b")"])
)
line_comments = st.builds(
    lambda start, text: start + text + b"\n", st.sampled_from([b"#", b"-- ", b"--\t", b"--\x7f"]), made_of(b"'", b"*/")
)
comments = made_of(b"'", b'"', b"`", b"\n").map(lambda text: b"/* %b */" % text.replace(b"*/", b"* /"))
gaps = (line_comments | comments | st.sampled_from([b"", b"\r\n", b"--\n"])).map(b" ".__add__)
spaced = st.lists(st.tuples(lexemes, gaps), min_size=1, max_size=5)


def joined(pairs):
    return b"".join(lexeme + gap for lexeme, gap in pairs)


def written(text):
    return [word.written for word in words(text)]


@given(spaced)
def test_quotes_hold_anything_and_comments_only_part_words(pairs):
    assert written(joined(pairs)) == [lexeme for lexeme, _ in pairs]


@given(st.lists(spaced, min_size=1, max_size=3))
def test_logs_and_dumps_are_split_where_the_tokenizer_sees_a_semicolon(sent):
    text, expected = b";".join(map(joined, sent)), [[lexeme for lexeme, _ in pairs] for pairs in sent]
    assert quotes_close(text)
    assert list(map(written, statements(text))) == expected
    assert [written(statement.text) for statement in split(text.splitlines(keepends=True))] == expected


@given(made_of(b"'", b'"', b"`", b"\\", b"*/", b"-", b"\n", b".", b"1", b"e", b"@", b"M!") | st.binary(max_size=20))
def test_any_bytes_are_tokens_with_only_space_and_comments_between(text):
    end = 0
    for _, token, start, is_spaced in tokens(text):
        assert text[start : start + len(token)].lower() == token.lower() or token == b"(?)"
        assert start >= end and (is_spaced or start == end or b"(" in text)
        end = start + len(token)


@pytest.mark.parametrize(
    ("text", "always", "if_run"),
    [
        (b"1--1 --\n'a\n' --", "? - - ? ?", "? - - ? ?"),
        (b"a /*!50001 b */ /*M!100100 'c*/' */ /*m! d */", "a", "a b ?"),
        (b"SELECT /*+ BKA(t) */ 2*/* a */3", "select ? * ?", "select ? * ?"),
        (b"@A:=@@b 'c d", "@a : = @@ b '", "@a : = @@ b '"),
    ],
)
def test_dashes_versioned_comments_hints_and_variables(text, always, if_run):
    assert [" ".join(word.text for word in words(text, versioned=run)) for run in (False, True)] == [always, if_run]


def test_an_empty_comment_ends_with_its_line():
    assert quotes_close(b"SELECT --\n'a\nb'") and not quotes_close(b"SELECT --\n'a")


def test_a_stored_program_keeps_its_semicolons():
    program = b"CREATE PROCEDURE p() BEGIN DO 1; DO 2; END"
    assert statements(b"DO 0; " + program) == [b"DO 0", program]


def test_use_is_known_only_by_itself():
    assert [used_database(text) for text in (b"-- a\nUSE`a``b`; /* c */", b"use a; DO 1", b"user")] == [
        "a`b",
        None,
        None,
    ]
