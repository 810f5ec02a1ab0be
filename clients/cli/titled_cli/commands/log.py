import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from titled_cli import describe, options, output, sessions
from titled_cli.connection import Json, connect

TITLE = "session/title"
REQUEST = "session/title-llm-request"
HOST_TITLE = "session/host-title"
MESSAGES_SHOWN = 3
EXCERPT = 72
INDENT = "    "


def configure(parser: ArgumentParser) -> None:
    options.add_session(parser)
    parser.add_argument(
        "--requests", action="store_true", help="also all that each model call sent"
    )
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    prompts: dict[int, str] = {}
    is_empty, title = True, None
    with connect(args.store) as daemon:
        for event in sessions.events(daemon, sessions.find(daemon, args.id)["sessionId"]):
            if event["type"] == "user/message":
                prompts[event["seq"]] = describe.excerpt(event["data"]["text"], EXCERPT)
            title = event["data"]["title"] if event["type"] == TITLE else title
            is_passed_over = event["type"] == HOST_TITLE and event["data"]["title"] != title
            if not (event["type"].startswith(TITLE) or is_passed_over):
                continue
            is_empty = False
            if not args.json:
                _print(event, prompts, args.requests)
            elif args.requests or event["type"] != REQUEST:
                output.print_json(event)
    if is_empty:
        output.note("This session has had no title yet.")


def _print(event: Json, prompts: dict[int, str], with_requests: bool) -> None:
    data = event["data"]
    print(output.styled(describe.moment(event["time"]), "dim"), end="  ")
    if event["type"] == TITLE:
        print(output.styled(data["title"], "bold"))
        details = _origin(data, prompts)
    else:
        print(output.styled(_summary(event["type"], data), "dim"))
        details = _sent(data) if with_requests and event["type"] == REQUEST else iter(())
    for line in details:
        print(INDENT + output.safe(line, lines=True).replace("\n", "\n" + INDENT * 2))


def _origin(title: Json, prompts: dict[int, str]) -> Iterator[str]:
    verb = "named" if title.get("restores") is None else "brought back"
    seqs = title["messageSeqs"]
    yield f"{verb} by {describe.source(title['source'])}{', from:' if seqs else ''}"
    for seq in seqs[:MESSAGES_SHOWN]:
        yield f"#{seq} {prompts.get(seq, '')}"
    if len(seqs) > MESSAGES_SHOWN:
        yield "and " + " ".join(f"#{seq}" for seq in seqs[MESSAGES_SHOWN:])


def _summary(type: str, data: Json) -> str:
    match type, data:
        case "session/title-llm-request", {"route": {"model": name}} | {"titleProvider": name}:
            return f"asked {name}"
        case "session/title-llm-result", {"outcome": outcome, "durationMs": millis}:
            usage = data.get("usage") or {}
            tokens = f"{usage.get('inputTokens', 0)} tokens in, {usage.get('outputTokens', 0)} out"
            return f"the call ended {outcome} after {millis} ms" + (f", {tokens}" if usage else "")
        case "session/title-failed", {"titleProvider": name, "reason": reason}:
            hint = " (`titled doctor` finds the cause)" if reason == "model_error" else ""
            return f"the provider {name} gave no title: {reason}{hint}"
        case "session/title-synced", {"app": app, "title": title}:
            return f"written to {app}: {title}"
        case "session/host-title", {"title": title}:
            return f"not taken from the host, as your name here may be newer: {title}"
    return type


def _sent(request: Json) -> Iterator[str]:
    """Every field, since a client's provider may record any, with messages as readable text."""
    for name, value in request.items():
        for part in value if name == "messages" and isinstance(value, list) else [value]:
            match part:
                case {"role": str(role), "content": str(content), **rest} if not rest:
                    yield f"{role}: {content}"
                case str(text):
                    yield f"{name}: {text}"
                case _:
                    yield f"{name}: {json.dumps(part, ensure_ascii=False)}"
