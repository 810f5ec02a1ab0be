"""Credentials known by their shape: vendor tokens, key blocks, URLs, headers and commands."""

import re
from collections.abc import Iterator
from functools import cache

Span = tuple[int, int]

_TOKEN_BYTES = bytes(
    ord("x") if code < 128 and (chr(code).isalnum() or chr(code) in "_-") else ord(" ")
    for code in range(256)
)
_LONG_RUN = b"x" * 19
# A token starts a word, or follows an escape such as \n or %3D.
_VENDOR_TOKEN = r"""(?<![A-Za-z0-9](?<!\\[nt])(?<!%[0-9][0-9A-F])) (?=[\w-]{16}) (?:
    sk-(?:proj|ant|or|svcacct|admin|live|test|lf)-[\w-]{8}
  | sk-(?:[a-z]{1,12}-)?(?=[A-Za-z_]{0,20}\d|\w{20})\w{13}
  | [sr]k_(?:live|test)_\w{8} | (?:gh[pousr]|github_pat|dckr_pat|whsec|sb_secret|lin_api)_\w{16}
  | (?:gsk|hf|r8|npm|sbp|ntn|do[opr]_v1|shp(?:at|ss|ca|pa)|lsv2_(?:pt|sk)|figd|glsa|glc|sntry[su]
      |pcsk|secret|sk)_(?=[A-Za-z]{0,30}\d|[A-Za-z]{30})[A-Za-z0-9]{16}
  | (?:gl(?:pat|rt|dt|ptt)|xox[a-z]|xapp|GOCSPX|nvapi|tvly|PMAK|xkeysib)-[\w-]{10}
  | (?:xai|pplx|csk|fc|key|pul)-[A-Za-z0-9]{24} | pypi-(?:Ag[\w-]{20}|[A-Za-z0-9]{24})
  | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16} | LTAI[A-Za-z0-9]{12} | AKID[A-Za-z0-9]{28}
  | AIza[\w-]{20} | dapi[0-9a-f]{32} | SK[0-9a-f]{32} | ATATT[\w=-]{20,} | AGE-SECRET-KEY-1\w{20}
  | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27}                  # Discord
  | eyJ[\w-]{13,}+(?:={0,2}\.{1,2}[\w-]++){0,4}             # JWT, even a torn one
) [\w-]*+"""
_DISCORD_TAIL = 35
# What stands before the long run in tokens of SendGrid, Google, Vault and Telegram.
_TOKEN_LEAD = r"(?: SG\. | ya29\.(?:c\.)? | 1//(?=0) | hvs\. | \d{8,10}:(?=AA) ) (?=[\w-]{2}\Z)"
_TOKEN_REST = r"[\w-]++(?:\.[\w-]{16,}+)*+"

_ARGUMENT = r"""["']?(?P<secret>[^\s"'`<>$%{\[][^\s"'`]*+)"""
# Each pattern runs on lowered text, only if its needle is there. Scanning is fastest for a pattern
# that opens with a literal, and the fewer needles the better.
_PATTERNS = [
    (
        "://",
        r"""://(?: [^\s/:"'<>]{0,256}+:(?![$<{*]|\[redacted]|\d+[/?])
                    | (?=[a-z_-]{0,64}\d)(?=[\w-]{20,256}@) )
        (?P<secret>(?:[^\s/"<>]|(?<![:/])/(?=[^\s/@]{0,64}@[\w-])){1,256})@(?=[\w\[$<{])""",
    ),
    ("://", r"hooks(?:\.slack\.com/(?:services|workflows)/|/\d{16,20}/)(?P<secret>[\w/-]{16,})"),
    (
        "authorization",
        r"""authorization\\?["']?\]?[ \t]*+[:=,][ \t]*+\\?["'`]?
        (?: (?:bearer|basic|token|bot|apikey|api-key|key|negotiate|ntlm)[ ]++
            (?!(?:token|auth|header|scheme|your|prefix|access|api)[a-z_-]*+(?![\w~+/=-]))
          | (?=[a-z_.-]{0,64}\d) )
        (?P<secret>[\w.~+/=:|-]{6,}+)(?!\()""",
    ),
    ("bearer ", r"bearer[ ]++(?=[a-z_.~+/-]{0,64}\d)(?P<secret>[\w.~+/=|-]{12,}+)"),
    (
        "cookie:",
        r"""cookie:[ ]*+
        (?P<secret>[\w.-]{1,64}=(?!\[redacted])[^\s;'"]{8,}+(?:;[ ]?[\w.-]++=[^\s;'"]*+)*+)""",
    ),
    (
        "curl ",
        rf"""curl[ ](?:(?!curl[ ])[^\n]|(?<=\\)\n){{0,400}}?(?<=\s)(?:-u|--user)[ =]?
        [^\s:]{{0,64}}:{_ARGUMENT}""",
    ),
    (" -p", rf"mysql\w{{0,5}}[ ](?:(?!mysql)[^\n]){{0,200}}?(?<=[ ])-p(?!\d{{4}}\b){_ARGUMENT}"),
    (" -p", rf"sshpass[ ]-p[ ]?{_ARGUMENT}"),
    (" -p", rf"[ ]login(?:[ ][^\s]{{1,64}}){{0,4}}?[ ]-p[ ]{_ARGUMENT}"),
    ("redis-cli", rf"redis-cli(?:[ ][^\s]{{1,64}}){{0,6}}?[ ]-a[ ]{_ARGUMENT}"),
    ("identified by", r"identified[ ]by[ ]['\"](?!\[redacted])(?P<secret>[^'\"\n]{1,256})['\"]"),
]
_NEEDLES = {needle for needle, _ in _PATTERNS}
_KEY_BLOCK = r"""-----?[ ]?BEGIN[ A-Z0-9]{0,20}PRIVATE[ ]KEY(?:[ ]BLOCK)?[ ]?-----?
    (?: (?:(?!-[ ]?BEGIN)[\s\S])+?END[ A-Z0-9]{0,20}PRIVATE[ ]KEY(?:[ ]BLOCK)?[ ]?-----?
      # A block may have lost its last line.
      | (?:(?:\s|\\[nr])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version):[^\n]*+))++
        (?:\n[A-Za-z0-9+/]++=++)? )"""


def find(text: str, lowered: str) -> list[Span]:
    """Where such credentials are. `lowered` is `text` in lower case, with the same offsets."""
    spans: list[Span] = []
    runs = text.encode("ascii", "replace").translate(_TOKEN_BYTES)
    if _LONG_RUN in runs:
        spans += _vendor_tokens(text, runs)
    if "PRIVATE KEY" in text:
        spans += [found.span() for found in _compiled(_KEY_BLOCK).finditer(text)]
    present = [needle for needle in _NEEDLES if needle in lowered]
    for needle, pattern in _PATTERNS if present else ():
        if needle in present:
            spans += [found.span("secret") for found in _compiled(pattern).finditer(lowered)]
    return spans


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.ASCII)


def _vendor_tokens(text: str, runs: bytes) -> Iterator[Span]:
    """Try the costly pattern only on long unbroken runs, which prose does not have."""
    pattern, end = _compiled(_VENDOR_TOKEN), 0
    runs += b" "
    while (start := runs.find(_LONG_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        dotted = text[end + 7 : end + 8] == "." == text[end]
        if found := pattern.search(text, start, end + dotted * _DISCORD_TAIL):
            # The token may go on past the run.
            start, end = (pattern.match(text, found.start()) or found).span()
            yield start, end
        elif text[start - 1] in ".:/":
            lead = _compiled(_TOKEN_LEAD).search(text, max(0, start - 12), start + 2)
            if lead and (rest := _compiled(_TOKEN_REST).match(text, start)):
                end = rest.end()
                yield lead.start(), end
