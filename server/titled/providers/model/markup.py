"""Strip the label, quotes, markdown and final punctuation from around a title."""

import re

_TITLE_WORDS = (
    "title|titel|titre|t[ií]tulo|titolo|tytuł|název|başlık|judul|tiêu đề|заголовок|название|назва"
    "|标题|標題|题目|タイトル|題名|제목|(?:ال)?عنوان|כותרת|शीर्षक|ชื่อเรื่อง|τίτλος"
)
_QUALIFIERS = (
    "an?|the|my|suggested|proposed|possible|generated|final|new|short|concise|brief|best|good"
    "|session|conversation|chat|thread|对话|会话|建议|推荐|好的，"
)
MENTIONS_TITLE = re.compile(rf"(?i){_TITLE_WORDS}")
LABEL = re.compile(
    rf"""(?ix) [*_#\s]*+
    (?: (?:(?:{_QUALIFIERS}),?\ ?)* (?:{_TITLE_WORDS.replace(" ", "[ ]")})
        (?: \ (?:suggestion|sugerido|suggéré|proposé) | \ ?\([^)]*\)
          | \ (?:for|of)\ (?:the|this)\ \w+ )?
        (?: [*_]*\ ?[:：] | \ [-–—=]\  | =(?=["'])
          | \ ?(?:is|(?:c|w|sh)ould\ be|是|为)[:：]?\ ?(?=["“'*《「])
          | \ (?:is|(?:c|w|sh)ould\ be): | [是为]： )
      | (?:(?:sure|okay|ok|certainly|of\ course)[,!.]\ )?
        here(?:\ is|['’]s)\ [^:]{{0,60}}title[^:]{{0,60}}:
      | (?: (?:an?|the|my|one)\ [^"“]{{0,40}}title[^"“]{{0,40}}\ (?:is|be) | how\ about
          | i(?:\ would|['’]d)?\ (?:suggest|propose|(?:call|name|title)\ (?:it|this)) )
        :?\ (?=["“*][^"“”]+["”*]\W*$)
      | (?:topic|subject|final\ answer|assistant|主题)[*_]*[:：]
    ) (?:[*_]+(?=\s|$))? \s*"""
)
# Not where the mark is the subject: "# in URLs", "> operator", "* vs **".
_BULLET = re.compile(r"(?:[-*•>]|#{1,6}|\d{1,2}[.)]|Option \d:)\s+(?!(?:in|vs|and|operator)\b)")
_REMARK = re.compile(
    r"(?i)\s+[(\[]\d+ (?:words?|char\w*)[)\]]$|\s+#+$|</title>$|(?<=\w)\\n$"
    r"|(?:\.|\s[-–—]|\s\()\s?(?:this title|i chose|this captures) .*"
    r"|(?<=[\"”*])[.,]?\s+[-–—(]?\s?(?:this|it|because|which) .*"
)
_PAIRS = (
    *[(mark, mark) for mark in ("***", "**", "*", "```", "`", '"""', '\\"', '"', "'", "”")],
    *(
        "“”",
        "‘’",
        "„“",
        "„”",
        "«»",
        "»«",
        "《》",
        "「」",
        "『』",
        "【】",
        "〈〉",
        "[]",
        "()",
        "（）",
    ),
)
_INLINE = re.compile(
    r"(?<![\w*/])\*\*(\w(?:[^*]*[^*\s,/])?)\*\*(?![\w*/])"
    r"|(?<![\w*/])\*(\w(?:[^*]*\w)?)\*(?![\w*/])"
    r"|`([^`]+)`|\[([^\[\]]+)\]\(https?:[^)]*\)"
)
_UNDERLINED = re.compile(r"(__?)([^\W_a-z]\S* .*?[^\s_])\1")
_FINAL_MARKS = ".,;:!?…。，；：！？、؟۔।．"


def undress(line: str, said: str) -> str:
    """Everything but the final punctuation, which helps to tell a title from an answer."""
    while (barer := _one_layer(line, said).strip().strip("\u200b\u2060")) != line:
        line = barer
    return _INLINE.sub(lambda span: span[span.lastindex or 0], line)


def without_final_punctuation(title: str, said: str) -> str:
    bare = title.rstrip(_FINAL_MARKS + " \u00a0\u202f")
    last = title.rpartition(" ")[2]
    if bare == title or re.fullmatch(r"(\w\.){2,}|.*/\.+|\w+::", last):
        return title
    # `println!` and `?.` are names, where the conversation uses them as such.
    used = rf"(?<!\w){re.escape(last)}(?:[(\[`]| (?:do|macro|method|operator|work|mean|vs|in\b))"
    if re.fullmatch(r"\w+[!?]|\W{2,3}", last) and re.search(used, said):
        return title
    return bare.lstrip("¿¡")


def _one_layer(line: str, said: str) -> str:
    for prefix in (_BULLET, LABEL):
        found = prefix.match(line)
        # "1. FC Köln" or "Title: must not be blank" may be the user's own words.
        if found and not _quotes(line, found.end(), said):
            return line[found.end() :]
    if remark := _REMARK.search(line):
        return line[: remark.start()]
    if re.match(r"<title>(?! [a-z])", line):
        return line.removeprefix("<title>")
    core = line.rstrip(_FINAL_MARKS)
    for opening, closing in _PAIRS:
        inside = core[len(opening) : -len(closing)]
        wrapped = core.startswith(opening) and core.endswith(closing)
        if wrapped and inside and _encloses(inside, opening, closing):
            return inside
    if (underlined := _UNDERLINED.fullmatch(core)) and not re.search(r"_ | _", core):
        return underlined[2]
    for mark in ('"', "**"):
        stray = line.count(mark) == 1 and not re.search(r'\d"$|^\*\*kw', line)
        if stray and (line.startswith(mark) or line.endswith(mark)) and mark not in said:
            return line.replace(mark, "")
    return line


def _quotes(line: str, prefix_end: int, said: str) -> bool:
    if prefix_end == len(line) or line[0] in "#*->":
        return False
    return f" {line[: prefix_end + 2]}".lower() in said.lower()


def _encloses(inside: str, opening: str, closing: str) -> bool:
    """False for `"let" vs "const"`, whose first mark closes before the end."""
    if closing in "'’":
        inside = re.sub(r"(?<=\w)['’](?=\w)", "", inside)
    if opening != closing:
        return closing not in inside.partition(opening)[0]
    first = inside.find(closing)
    return first < 0 or (opening in "\"'" and inside[first - 1 : first] in (" ", ""))
