"""A fingerprint without what is private in it though it is no value: accounts, hosts and the text of hints."""

import re

from innobench.privacy import HIDDEN
from innobench.sqltext.tokens import RULES

_NAME = RULES[b"name"].decode()
_PART = rf"(?:{_NAME}|[\w$?%.-]+)"
_WORD = re.compile(rf"{_NAME}|(?:[\w$]|\\x)+")
_ON_ACCOUNTS = (
    r"(?<![\w$.@])(?:(?:create(?: or replace)?|alter|drop|rename) (?:user|role)|grant|revoke"
    r"|show (?:grants|create user)|kill (?:\w+ ){0,2}user)\b"
    r"|(?:^|(?<=; )|(?<=begin )|(?<=then )|(?<=\d ))set (?:password|(?:default )?role)\b"
)
# A server takes these for names, but they are values with a slip of the hand.
_IN_CURLY_QUOTES = r"[\u2018\u201c\u201e\xab][^\u2019\u201c\u201d\xbb]*.?"
_NUMBER_BEFORE_KEYWORD = r"(?<![\w$.])\d+(?=(?:x?or|and|limit|order|group|then|else|end|from|where|union)\b)"
_PRIVATE = re.compile(
    rf"(?P<hint>/\*\+(?:{_NAME}|.)*?(?:\*/|$))|(?P<unrun>/\*[mM]?!99999\d?)(?:{_NAME}|.)*?(?:\*/|$)"
    rf"|(?P<accounts>(?:{_ON_ACCOUNTS})(?:{_NAME}|[^;])*)|(?P<definer>\bdefiner=)(?!current_){_PART}(?: ?@ ?{_PART})?"
    rf"|(?P<address>(?<![\w$?%.@-])(?!(?:select|set|into|and|or|where|when|then|else|by|using|from)@){_PART}@{_PART})"
    rf"|(?P<slip>{_IN_CURLY_QUOTES}|{_NUMBER_BEFORE_KEYWORD})"
    rf"|{_NAME}",
    re.DOTALL,
)
# A view names a column without an alias by its expression, values and all.
_LABEL_WITH_VALUE = re.compile(r"""['"]|[(=<>+*,].*\d|\d.*[=<>+*]""")
_GRANTED_ON = re.compile(
    rf"( on (?:table |function |procedure )?(?:{_NAME}|[\w$*]+)(?:\.(?:{_NAME}|[\w$*]+))?)(?= (?:to|from) )"
)
_OF_ACCOUNTS = re.compile(
    r"create|or|replace|alter|drop|rename|user|role|grants?|revoke|show|kill|set|password|default|if|not|exists|to|from"
    r"|on|for|using|with|by|as|via|identified|option|admin|all|privileges|none|except|require|ssl|x509|account|(?:un)?lock"
    r"|expire|never|select|insert|update|delete|execute|index|references|trigger|event|view|routine|temporary|tables"
    r"|usage|process|reload|super|file|replication|client|slave|replica|proxy|current_user|max_user_connections"
    r"|mysql_(?:native|old)_password|(?:caching_sha2|sha256)_password|(?:auth|unix)_socket|ed25519|set_user_id"
)
_HINT_NAME = re.compile(
    r"(?:no_)?(?:bka|bnl|mrr|icp|(?:group_|join_|order_)?index|index_merge|merge|semijoin|skip_scan|hash_join"
    r"|range_optimization|derived_condition_pushdown|rowid_filter|split_materialized)|subquery|qb_name|set_var"
    r"|join_(?:fixed_order|order|prefix|suffix)|max_execution_time|resource_group|materialization|intoexists"
    r"|firstmatch|loosescan|dupsweedout|primary"
)


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d][\w$]*", text.lower()))


def _only(allowed: re.Pattern[str], text: str, names: set[str]) -> str:
    def kept(word: re.Match[str]) -> str:
        return word[0] if allowed.fullmatch(word[0]) or word[0].strip("`").lower() in names else HIDDEN

    return re.sub(r"\?(?:[ .@?%-]*\?)+", HIDDEN, _WORD.sub(kept, text))


def without_accounts_or_hints(fingerprint: str) -> str:
    """A hint keeps its name, and the names that the statement itself has."""

    def replacement(found: re.Match[str]) -> str:
        if found["hint"]:
            return _only(_HINT_NAME, found[0], words_of(_PRIVATE.sub(_if_a_name, fingerprint)))
        if found["accounts"]:
            # Every second part is what a right is given on.
            parts = enumerate(_GRANTED_ON.split(found[0], 1) if "proxy on" not in found[0] else [found[0]])
            return "".join(part if place % 2 else _only(_OF_ACCOUNTS, part, set()) for place, part in parts)
        if found["unrun"]:
            return f"{found['unrun']} {HIDDEN} */"
        if found["slip"]:
            return f"{HIDDEN} " if found[0].isdigit() else HIDDEN
        if found["definer"] or found["address"]:
            return f"{found['definer'] or ''}{HIDDEN}"
        return f"`{HIDDEN}`" if _LABEL_WITH_VALUE.search(found[0]) else found[0]

    return _PRIVATE.sub(replacement, fingerprint)


def _if_a_name(found: re.Match[str]) -> str:
    return "" if found.lastgroup else found[0]
