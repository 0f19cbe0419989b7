"""The option file of a server that already runs. Nothing here logs in."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.server.running.client_file import read_login
from innobench.util.errors import InputError
from support.plans import load_text
from support.running import quoted

ACCOUNT = "user = bench\ndatabase = bench\n"


def login(folder, text):
    (folder / "client.cnf").write_bytes(text.encode())
    return read_login(folder / "client.cnf")


@given(st.text("a #;'\"\\=ü[]", max_size=12), st.sampled_from(["\n", "\r\n"]))
def test_any_password_in_quotes_is_read_as_it_is(tmp_path, password, ending):
    text = f"\ufeff[mysql]\nuser = other\n[Client]\nport=1\n{ACCOUNT}password = {quoted(password)} # ours\n"
    found = login(tmp_path, text.replace("\n", ending))
    assert (found.user, found.password, found.port) == ("bench", password, 1)


def test_all_mistakes_are_told_at_once_and_no_line_is_quoted(tmp_path):
    with pytest.raises(InputError) as raised:
        login(tmp_path, "[client]\npassword = hunter2\nssl-mode = hunter2\n!include hunter2\n")
    said = " ".join([raised.value.cause, *raised.value.details])
    assert all(part in said for part in ("neither port nor socket", "no user", "no database", "ssl-mode", "Line 4"))
    assert "hunter2" not in said


@pytest.mark.parametrize("line", ["password: hunter2", "password hunter2", "-phunter2", "ssl-mode REQUIRED"])
def test_a_line_that_is_no_option_is_not_passed_over(tmp_path, line):
    with pytest.raises(InputError, match="Line 5 is not an option") as raised:
        login(tmp_path, f"[client]\n; ours\n\nport = 1\n{line}\n{ACCOUNT}[mysql]\nnot ours\n")
    assert "hunter2" not in str(raised.value) and len(raised.value.details) == 1


@pytest.mark.parametrize(
    ("lines", "mode"),
    [("", None), ("ssl", "required"), ("skip-ssl", None), ("ssl = no", None), ("ssl-ca = client.cnf", "verify_ca")],
)
def test_tls_is_used_if_the_file_asks(tmp_path, lines, mode):
    tls = login(tmp_path, f"[client]\nport = 1\n{ACCOUNT}{lines}\n").tls
    assert (tls and tls.mode) == mode


@pytest.mark.parametrize(
    ("keys", "said"), [("", "needs a label"), (', label = "a", my_cnf = { sync_binlog = 0 }', "remove my_cnf")]
)
def test_a_suite_cannot_configure_it(tmp_path, keys, said):
    with pytest.raises(InputError, match=said):
        load_text(tmp_path, f'extends = "rw-local"\ncontenders = [{{ connect = "client.cnf"{keys} }}]')


def test_latin_1_does_no_harm_in_a_comment_and_is_named_in_a_value(tmp_path):
    text, path = f"# café\n[client]\nport = 1\n{ACCOUNT}", tmp_path / "client.cnf"
    path.write_bytes(text.encode("latin-1"))
    assert read_login(path).user == "bench"
    path.write_bytes(f"{text}password = é\n".encode("latin-1"))
    with pytest.raises(InputError, match="Line 6 is not UTF-8"):
        read_login(path)
