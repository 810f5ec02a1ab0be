"""Credentials known by their shape: vendor tokens, key blocks, URLs, headers and commands."""

import re
from collections.abc import Iterator
from functools import cache

Span = tuple[int, int]

_TOKEN_BYTES = bytes(
    ord("x") if code < 128 and (chr(code).isalnum() or chr(code) in "_-") else ord(" ")
    for code in range(256)
)
_LONG_RUN = b"x" * 16
_VENDOR_TOKEN = r"""(?<![A-Za-z0-9]) (?:
    sk-(?:proj|ant|or|svcacct|admin|live|test|lf)-[\w-]{12}
  | sk-(?:[a-z]{1,12}-)?(?=[A-Za-z_]{0,64}\d|\w{32})\w{16}
  | (?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|gsk|hf|r8|npm|lin_api|sbp|sb_secret|ntn
      |do[opr]_v1|shp(?:at|ss|ca|pa)|lsv2_(?:pt|sk)|dckr_pat|figd|glsa|glc|sntry[su]|pcsk|secret|sk)
    _(?=[A-Za-z_]{0,40}\d|[A-Za-z]{30})(?:[A-Za-z0-9]{16}|(?<=pat_)\w{16})
  | (?:gl(?:pat|rt|dt|ptt)|xox[a-z]|xapp|GOCSPX|nvapi|tvly|PMAK|xkeysib)-[\w-]{10}
  | (?:xai|pplx|csk|fc|key|pypi|pul)-[A-Za-z0-9]{24}
  | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16} | LTAI[A-Za-z0-9]{12} | AKID[A-Za-z0-9]{28}
  | AIza[\w-]{30} | dapi[0-9a-f]{32} | SK[0-9a-f]{32} | ATATT[\w=-]{20,} | AGE-SECRET-KEY-1\w{20}
  | \d{8,10}:AA[\w-]{30}                                    # Telegram
  | SG\.[\w-]{16,40}\.[\w-]{16} | (?:ya29|hv[sb])\.[\w.-]{20,} | 1//0[\w-]{30}
  | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27}                  # Discord
  | eyJ[\w-]{8,}+(?:\.[\w-]*+={0,2}){0,4}(?<!\.)            # JWT, even a torn one
) [\w-]*+"""
# Tokens whose first part is short, or is cut off by a dot or colon, start before the long run.
_LEAD = 12

_VALUE = r"""[^\s"'`<>&$%{\[][^\s"'`<>&]*+"""
_PATTERNS = {
    "://": r"""://[^\s/:@"'<>]*+:(?![$<{\[*]|\d+[/?])(?P<secret>[^\s/"<>]{1,256})@(?=[\w\[])""",
    "hook": r"hook(?:s\.slack\.com/(?:services|workflows)/|s/\d{16,20}/)(?P<secret>[\w/-]{16,})",
    "authorization": r"""authorization["']?\]?[ \t]*+[:=,][ \t]*+["'`]?
        (?: (?:bearer|basic|token|bot|apikey|api-key|key|negotiate|ntlm)[ ]++
            (?!(?:token|auth|header|scheme|your|is\b)[a-z_-]*+(?![\w.~+/=-]))
          | (?=[a-z_.-]{0,64}\d) )
        (?P<secret>[\w.~+/=:|-]{6,}+)(?!\()""",
    "bearer ": r"bearer[ ]++(?=[a-z_.~+/-]{0,64}\d)(?P<secret>[\w.~+/=|-]{12,}+)",
    "cookie:": r"cookie:[ ]*+(?P<secret>[\w.-]{1,64}=[^\s;'\"]{8,}+(?:;[ ]?[\w.-]+=[^\s;'\"]*)*+)",
    "curl ": rf"""curl[ ](?:(?!curl[ ])[^\n]|(?<=\\)\n){{0,400}}?(?<=\s)(?:-u|--user)[ =]?["']?
        [^\s:]{{0,64}}:(?P<secret>{_VALUE})""",
    " -p": rf"""(?:mysql\w{{0,5}}[ ](?:(?!mysql)[^\n]){{0,200}}?(?<=[ ])-p(?!\d+\b)
        | (?:sshpass|docker[ ]login(?:[ ][^\s]{{1,64}}){{0,3}}?)[ ]-p[ ]?)
        ["']?(?P<secret>{_VALUE})""",
    "identified by": r"identified[ ]by[ ]['\"](?P<secret>[^'\"\n]{1,256})['\"]",
}


def find(text: str, lowered: str) -> list[Span]:
    """Where such credentials are. `lowered` is `text` in lower case, with the same offsets."""
    spans: list[Span] = []
    runs = text.encode("ascii", "replace").translate(_TOKEN_BYTES)
    if _LONG_RUN in runs:
        spans += _vendor_tokens(text, runs)
    if "private key" in lowered:
        spans += _private_keys(text)
    for needle in _PATTERNS:
        if needle in lowered:
            spans += [found.span("secret") for found in _pattern(needle).finditer(lowered)]
    return spans


@cache
def _pattern(needle: str) -> re.Pattern[str]:
    return re.compile(_PATTERNS[needle], re.VERBOSE | re.ASCII)


@cache
def _vendor_token() -> re.Pattern[str]:
    return re.compile(_VENDOR_TOKEN, re.VERBOSE | re.ASCII)


def _vendor_tokens(text: str, runs: bytes) -> Iterator[Span]:
    """Try the costly pattern only around long unbroken runs, which prose does not have."""
    pattern, done = _vendor_token(), 0
    while (start := runs.find(_LONG_RUN, done)) >= 0:
        end = runs.find(b" ", start) % (len(runs) + 1)
        if found := pattern.search(text, max(done, start - _LEAD), end + 64):
            found = pattern.match(text, found.start()) or found
            yield found.span()
            end = found.end()
        done = end


def _private_keys(text: str) -> Iterator[Span]:
    """Whole blocks, and what there is of a block that has lost its last line."""
    block = r"""(?x) -{3,5}[ ]?BEGIN[ A-Z0-9]{0,20}PRIVATE[ ]KEY(?:[ ]BLOCK)?[ ]?-{3,5}
        (?: (?:(?!-[ ]?BEGIN).){0,20000}?END[ A-Z0-9]{0,20}PRIVATE[ ]KEY(?:[ ]BLOCK)?[ ]?-{3,5}
          | (?:(?:\s|\\[nr])*+(?:[A-Za-z0-9+/=]{16,}+|[A-Z][\w-]{3,9}:[ ][^\n]*+))++ )"""
    for found in re.finditer(block, text, re.DOTALL):
        yield found.span()
