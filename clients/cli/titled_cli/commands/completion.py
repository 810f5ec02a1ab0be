"""A shell's script only asks `titled completion SHELL --complete -- WORDS` what may come next."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress

from titled_cli import output, sessions
from titled_cli.connection import connect
from titled_cli.launching import PLAIN_ID
from titled_cli.main import COMMANDS, parser_for

WAIT_SECONDS = 3
IDS_OFFERED = 50

SCRIPTS = {
    "bash": r"""_titled() {
    local word rest
    COMPREPLY=()
    while read -r word rest; do
        COMPREPLY+=("$word")
    done < <(titled completion bash --complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _titled titled""",
    "zsh": r"""_titled() {
    local -a found
    found=(${(f)"$(titled completion zsh --complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    found=("${(@)found/$'\t'/:}")
    _describe titled found || _files
}
compdef _titled titled""",
    "fish": r"""function __titled_complete
    set -l word (commandline -ct)
    titled completion fish --complete -- (commandline -opc)[2..-1] "$word" 2>/dev/null
    or __fish_complete_path "$word"
end
complete -c titled -f -k -a '(__titled_complete)'""",
}


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        'Put `eval "$(titled completion bash)"` in ~/.bashrc, the same with zsh in ~/.zshrc after '
        "compinit, or `titled completion fish | source` in config.fish."
    )
    parser.add_argument("shell", choices=SCRIPTS, help="the shell to complete in")
    parser.add_argument("--complete", nargs="+", help=SUPPRESS)


def run(args: Namespace) -> int:
    if not args.complete:
        print(SCRIPTS[args.shell])
        return 0
    *before, word = args.complete
    offers = [offer for offer in _offers(before, word) if offer[0].startswith(word)]
    for text, meaning in offers:
        print(text, output.safe(meaning), sep="\t")
    return 0 if offers else 1


def _offers(before: list[str], word: str) -> Iterator[tuple[str, str]]:
    if not before:
        yield from ((name, summary) for name, (_, summary) in COMMANDS.items())
        return
    if before[0] not in COMMANDS:
        return
    actions = [action for action in parser_for(before[0])._actions if action.help != SUPPRESS]
    if word.startswith("-"):
        yield from ((flag, a.help or "") for a in actions for flag in a.option_strings)
        return
    awaiting = [a for a in actions if before[-1] in a.option_strings and a.nargs != 0]
    for action in (awaiting or [a for a in actions if not a.option_strings])[:1]:
        yield from ((str(choice), "") for choice in action.choices or ())
        if action.metavar == "ID":
            store = before[before.index("--store") + 1] if "--store" in before else None
            yield from _ids(store, word)


def _ids(store: str | None, start: str) -> Iterator[tuple[str, str]]:
    with suppress(*output.EXPECTED), connect(store, None, WAIT_SECONDS) as daemon:
        page = daemon.call("session/list", idPrefix=start or None, limit=IDS_OFFERED)
        for row in page["sessions"]:
            if PLAIN_ID.fullmatch(row["sessionId"]):  # bash would insert any other unquoted
                yield row["sessionId"], sessions.title_of(row)
