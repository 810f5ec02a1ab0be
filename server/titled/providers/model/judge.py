"""Tell a title from what else a model says. `objection` gives the reason against one."""

import re
from collections.abc import Callable

from titled.providers.model import languages
from titled.providers.model.prompt import Prompt

_LONGEST_WORDS = 24
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_FILLER = {"the", "and", "for", "with", "how", "you", "this", "that", "from", "what", "are"}

# Each needs more than its first word: "Sorry board game" and "Unable to connect" are titles.
_REFUSAL = re.compile(
    r"""(?ix)
      i\ (?:cannot|can't|apologi[sz]e)\b | i(?:'m|\ am)\ (?:sorry|unable|not\ able)\b
    | (?:so\ |very\ )?sorry(?:[,.!]\ (?:but|i|this|that|there|no|we|as|can|cannot|unable)\b
        | \ (?:but|i)\b|\W*$)
    | (?:my\ )?apologies\W | unfortunately\b | as\ an?\ (?:ai|assistant|(?:large\ )?language)\b
    | (?:unable\ to|can(?:no|')t|could\ ?n[o']t)\ (?:help|assist|comply|fulfil+)\b
    | (?:unable\ to|can(?:no|')t|could\ ?n[o']t)\ \w+\ (?:an?\ |the\ )?(?:\w+\ )?(?:title|topic)
      (?:\W*$|\ (?:for|without|from)\ )
    | (?:this|that|your)\ (?:request|content|conversation|message|prompt)\b
    | (?:no|not\ enough|insufficient)\ (?:conversation|content|context|information|topic|title)
      (?:\W*$|\ (?:was|is|provided|given|available|to)\b)
    | (?:很|非常|十分)?(?:抱歉|对不起|對不起|不好意思)[，,。！我]
    | 作为(?:一个|一名)?\ ?(?:ai|人工智能|语言模型)
    | .{0,6}我(?:无法|無法|不能|不会|没办法|暂时无法) | (?:无法|無法)(?:回答|提供|为|為|协助)
    | 申し訳 | すみません | ごめんなさい
    | .*(?:お答え|お手伝い|お応え|回答)(?:は|することは)?(?:でき|いたしかね)
    | 죄송 | 미안합니다 | .*(?:드릴|답변할)\ 수\ 없
    | (?:извините|простите|к\ сожалению|вибачте|на\ жаль)\b | я\ не\ (?:могу|можу)
    | lo\ siento | (?:lo\ )?lamento\b | no\ puedo\ (?:ayud|respon|cumpl|propor|gener)
    | (?:je\ suis\ )?désolée?\b | je\ ne\ (?:peux|suis)
    | (?:es\ )?tut\ mir\ leid | entschuldigung, | leider\b | (?:ich\ kann|dabei\ kann\ ich)\b
    | desculpe\b | sinto\ muito | não\ posso\b | mi\ (?:di)?spiace | non\ posso\b
    | het\ spijt\ me | przepraszam | üzgünüm | (?:mohon\ )?maaf\b | (?:tôi\ )?xin\ lỗi
    | (?:أنا\ )?(?:آسف|عذر[اًا]+|أعتذر) | لا\ (?:يمكنني|أستطيع) | متأسفم | متاسفم | מצטער | ขออภัย
    | (?:मुझे\ )?(?:क्षमा|माफ़?\ |खेद)"""
)
_TALK = re.compile(
    r"""(?ix)
      (?:sure|certainly|absolutely|of\ course|okay|ok|alright|yes|no|well|hmm+|wait|so|first|great
        |hello|hi|hey|hi\ there|hello\ there|thanks|thank\ you|got\ it|understood|no\ problem)
      (?:[,!.](?!\ world)(?:\s|$)|$)
    | i(?:'(?:m|ll|d|ve)|\ (?:am|will|can|could|would|do|don't|won't|have|need|think|see
        |understand|must|should|recommend|suggest|found|notice|want))\b
    | let\ me\b | let's\ (?!encrypt) | we\ (?:need|should|can|have|must)\b | we'(?:ll|re)\b
    | here(?:'s|\ is|\ are|\ you\ go)\b | (?:great|good)\ question | thanks?(?:\ you)?\ for\b
    | (?:the\ )?user\ (?:is\ (?:ask|try|look|request)ing|wants|asks|asked|says|said|needs\ help)
    | the\ (?:user(?:'s)?\ (?:is|has|needs|message|question|request)|answer\ is)
    | the\ (?:conversation|chat)\ (?:is|discusses|revolves|covers)
    | (?:analy[sz]ing|processing|generating)\b.*(?:\.\.\.|…)$
    | (?:thinking|thought)(?:\ process)?\W*$ | based\ on\ (?:the|your)\b
    | you(?:'(?:re|ll)|\ (?:can|could|should|need|must|may|might|have|are|will|want))\b
    | (?:could|can|would|do|did|have|are)\ you\b
    | (?:how|what)\ (?:can|may)\ i\ (?:help|assist|do\ for)
    | (?:what|which)\b.*\b(?:would|do)\ you\ (?:like|want|mean|need)
    | (?!how\ (?:do|can|would)\ you).*\byour?\b.*\?$
    | please\ (?:provide|share|paste|send|give|tell|clarify|specify|let)\b
    | (?:it|this|that)(?:'s|\ (?:is|looks|seems|sounds|appears|means|happens|depends))\b
    | there(?:'s|\ is|\ are)\b | to\ \w+\ [^,]+[,:](?:\s|$) | (?:user|human|system):
    | (?:好的|当然|當然|是的|可以|嗯|首先|你好|您好)[，,！!。]
    | 以下是 | 请(?:提供|问[你您]|告诉|发送|把|将)
    | 用户(?:想|希望|要求|询问|问) | [你您](?:可以|需要) | 我(?:来|将|会|可以|需要)
    | (?:はい|もちろん|承知|わかりました)[、。！しで]
    | .*(?:ください|ですか)\W*$ | (?:네|물론입니다)[,.!]
    | (?:конечно|да|хорошо|claro|sí|sim|por\ supuesto|bien\ sûr|oui|natürlich|gerne?|ja|certo)[,!.]
    | (?:вот|пожалуйста|aquí\ (?:está|tienes)|voici|hier\ ist|aqui\ está|ecco)\b
    | (?:¿?podrías|pourriez-vous|pouvez-vous|könnten\ sie|kannst\ du|не\ могли\ бы)\b"""
)
_PLACEHOLDER = re.compile(
    r"""(?ix)
      (?:(?:an?|the|your|my|new|untitled|unnamed|empty|general|generic|default|short|concise|brief
           |insert|example|sample|placeholder|no|user|ai)\ )*
      (?:(?:chat|conversation|session|thread|discussion|topic|title|summary|subject|inquiry|question
           |untitled|placeholder)\ ?)+
      (?:(?:goes\ )?here | with\ (?:an?\ |the\ )?(?:ai|assistant|user)
        | (?:of|for)\ (?:the|this)\ (?:chat|conversation|session))?
    | (?:new|untitled)\ (?:chat|conversation|session|thread|task)(?:\ [\dtz\ ]+)? | untitled\ \d+
    | (?:user|general|help|assistance)\ (?:request|query|help|assistance|message)
    | n\ a | none | null | nil | undefined | unknown | string | text | json | tbd | todo | error
    | set\ title | assistant | user | response | answer | output | true | false | lorem\ ipsum.*
    | (?:新的?|新建|未命名的?|无|無)?(?:对话|對話|会话|會話|聊天|标题|標題|题|題)+ | 未命名
    | (?:新しい|新規)(?:チャット|会話) | タイトル(?:なし)?
    | 새(?:로운)?\ ?(?:채팅|대화) | 제목(?:\ 없음)?
    | нов(?:ый|ая)\ (?:чат|разговор|диалог|беседа) | без\ названия | заголовок | محادثة\ جديدة
    | (?:nuev[ao]|nouvelle|nouveau|neuer?|nov[ao]|nuova)
      \ (?:chat|convers\w+|discussion|unterhaltung)
    | (?:sin|sem|sans|ohne|senza)\ t[ií]t\w+"""
)
_CODE = re.compile(
    r"""(?x)
      \{\s*["'] | \[\s*[{"'] | [{}\[\]]$ | ``` | \#!/ | \$\ (?!sign|symbol|in\b)\w
    | </?(?:html|tool_call|function|invoke)\b[^>]*>(?!\ \w) | \[TOOL_CALLS\] | \|.*\|$
    | (?:def|class|function|func|fn)\ \w+.*[:{]$ | import\ [\w.]+(?:\ as\ \w+)?$
    | from\ [\w.]+\ import\  | (?:const|let|var)\ \w+\ =\  | SELECT\ .+\ FROM\b
    | <(\w+)[^>]*>.+</\1>$ | sudo\ (?:apt|rm|systemctl) | <!DOCTYPE\ html>$
    | [a-z_.]+\(.*["'].*\)$ | (?=[a-z]|.*[=(_]).*(?:;|\ \{)$ | https?://\S+$"""
)
_STATEMENT = re.compile(
    r"(?:The|Your|This|That|It|An?) .*\b(?:is|are|was|were|means|has|will|can|should|because)\b"
)
_QUESTION = re.compile(
    r"(?i)[?？؟]|\A(?:what|who|when|where|which|how|why|is|are|does|name|calculate)\b"
)
_SENTENCE_BREAK = re.compile(r"[a-z]{4}[.!?] [A-Z]\w* \w+ |[。！？]\w")


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def grounded(title: str, said: str) -> float:
    """The share of the title's words that the conversation has too, give or take an ending."""
    said = said.lower()
    stems = [w[:5] for w in words(title) if w not in _FILLER and (len(w) > 2 or not w.isascii())]
    return sum(stem in said for stem in stems) / len(stems) if stems else 0


def objection(title: str, prompt: Prompt) -> str | None:
    """`title` still has its final punctuation."""
    title = title.replace("’", "'")
    return next((reason for reason, applies in _OBJECTIONS if applies(title, prompt)), None)


def _speaks(pattern: re.Pattern[str]) -> Callable[[str, Prompt], bool]:
    def applies(title: str, prompt: Prompt) -> bool:
        found = pattern.match(title)
        if found is None:
            return False
        # Quoted in the middle of a sentence, it is a name: the "I Have a Dream" speech.
        opening = re.match(r"\S*\W*\w*", title[found.end() :])
        phrase = re.escape((found[0] + (opening[0] if opening else "")).rstrip(".!? "))
        return not re.search(rf"(?:\w:? |[\"“']){phrase}", prompt.said("User").replace("’", "'"))

    return applies


def _is_placeholder(title: str, _: Prompt) -> bool:
    return _PLACEHOLDER.fullmatch(re.sub(r"[\W_]+", " ", title).strip()) is not None


def _is_code(title: str, prompt: Prompt) -> bool:
    return _CODE.match(title) is not None and title not in prompt.said("User")


def _repeats(title: str, prompt: Prompt) -> bool:
    spaced = title.lower().split()
    loop = re.search(r"(?i)([^\W\d].{0,30}?)\1{3,}", title + " ")
    if loop and loop[0].strip().lower() not in prompt.said().lower():
        return True
    return len(set(spaced)) * 2 < len(spaced)


def _echoes(title: str, prompt: Prompt) -> bool:
    """An example that suits the conversation is as good as any other title."""
    phrase = words(title)
    told = f" {' '.join(words(prompt.instructions))} "
    runs = (phrase[start : start + 5] for start in range(max(len(phrase) - 4, 1)))
    copied = any(f" {' '.join(run)} " in told for run in runs)
    return copied and grounded(title, prompt.said()) <= 0.7


def _answers(title: str, prompt: Prompt) -> bool:
    said = prompt.said("User").lower()
    length = max(len(title.split()), len(re.findall(f"[{_UNSPACED}]", title)) // 2)
    if length > _LONGEST_WORDS or not any(map(str.isalpha, title)):
        return True
    if title.rstrip(".").lower() in said and length <= 12:
        return False
    full_stop = title.endswith((".", "!", "。", "！"))
    asked = _QUESTION.search(said) is not None
    if full_stop and (length > 10 or " your " in title):
        return True
    if _SENTENCE_BREAK.search(title) or re.search(r"(?<!:)[:：]$", title):
        return True
    adds_facts = asked and grounded(title, said) < 1
    if _STATEMENT.match(title) and (full_stop or length > 9 or adds_facts):
        return True
    if not asked:
        return False
    if full_stop and re.search(r" (?:is|are|was|were|equals) |\w是\w", title):
        return True
    figure = re.search(
        r"(?:(?:\b(?:is|equals|about)|(?<!=)=|是|等于) ?|^)(\d[\d,.]*)( \w+)?\W*$", title
    )
    if figure and figure[1].rstrip(".") not in said:
        return True
    return len(words(title)) == 1 and title.isascii() and not grounded(title, said)


def _wrong_script(title: str, prompt: Prompt) -> bool:
    written = languages.letters_by_script(title)
    said = prompt.said()
    if prompt.language:
        wanted = languages.scripts_of(prompt.language)
        if not wanted:
            return False
    elif prompt.custom:
        return False
    else:
        wanted = _main_scripts(prompt.said("User"))
    allowed = {"LATIN", *wanted, *languages.letters_by_script(said)}
    if allowed & {"KANA", "HANGUL"}:
        allowed.add("CJK")
    # A Greek letter or two are symbols: λ, π, µ.
    if any(script not in allowed and (script != "GREEK" or n > 2) for script, n in written.items()):
        return True
    if prompt.language and wanted == {"LATIN"}:
        shares = languages.words_by_script(title)
        return shares.get("LATIN", 0) * 2 < sum(shares.values())
    # Names alone, such as "Docker Compose", are right in any language.
    names_only = (
        written.keys() == {"LATIN"} and grounded(title, said) == 1 and len(words(title)) < 4
    )
    return bool(wanted) and not wanted & written.keys() and not names_only


def _main_scripts(said: str) -> set[str]:
    """Empty unless the user plainly writes in a script other than Latin."""
    shares = languages.words_by_script(said)
    latin = shares.pop("LATIN", 0)
    # "Translate this into English: ..." is an English request, whatever follows.
    if latin >= sum(shares.values()) or re.match(r"[A-Z][a-z']+(?:[ ,:]+[a-z']+\b)+[ :]", said):
        return set()
    return set(shares)


_OBJECTIONS: tuple[tuple[str, Callable[[str, Prompt], bool]], ...] = (
    ("is a refusal", _speaks(_REFUSAL)),
    ("is a placeholder", _is_placeholder),
    ("talks to the user instead of naming the topic", _speaks(_TALK)),
    ("is code or data", _is_code),
    ("is garbled", lambda title, _: "\ufffd" in title),
    ("repeats itself", _repeats),
    ("answers the conversation instead of naming it", _answers),
    ("echoes the instructions", _echoes),
    ("is in the wrong script", _wrong_script),
)
