"""Messages about a login to someone else's server, without who logged in, from where, and to which address."""

import hashlib
import re

from innobench.privacy import HIDDEN

# A server does not escape the quotes in a name. A host's name has at most 255 characters.
_QUOTED = r"""(?:'(?:[^'\n]|'(?=\w)){0,255}+'?|`[^`\n]{0,255}+`?)"""
_ACCOUNT_OR_HOST = re.compile(
    rf"(?<!\w){_QUOTED}@{_QUOTED}"
    rf"|(\b(?:user|role|host|socket|server on|server at|valid for):? ){_QUOTED}(?:@{_QUOTED}|, port \d+)?",
    re.IGNORECASE,
)
# Where the words after a name are known, it is taken to reach the last place where it could end.
# No server allows a name of more than 128 characters.
_WHOLE_USER = re.compile(r"""(\b(?:user|AuthId):? )(['`]).{0,128}\2(?=@\2| has exceeded| host: )""", re.IGNORECASE)
_UNQUOTED_USER = re.compile(r"(?<=\bUser ).{1,128}?(?= already has more)")
# The first release wrote addresses into its own notes.
_IN_A_NOTE = re.compile(r"(?<=that already runs), at .*?(?=\. It is not pinned)")
_IN_A_NOTE_ON_MOVING = re.compile(r"\A(The campaign was continued with .* at) the address .*")
_TAG = re.compile(r"#[0-9a-f]{4}")


def without_accounts(message: str) -> str:
    """Of a server or its client library. A second pass changes nothing."""
    message = _WHOLE_USER.sub(rf"\1'{HIDDEN}'", _UNQUOTED_USER.sub(HIDDEN, message))
    return _ACCOUNT_OR_HOST.sub(rf"\1'{HIDDEN}'", message)


def without_address(note: str) -> str:
    return _IN_A_NOTE_ON_MOVING.sub(r"\1 another address.", _IN_A_NOTE.sub("", note))


def address_tag(address: str) -> str:
    """Long enough to notice that a server has moved, and too short to tell where it is."""
    return address if _TAG.fullmatch(address) else f"#{hashlib.sha256(address.encode()).hexdigest()[:4]}"
