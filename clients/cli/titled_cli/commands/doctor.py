"""Shows the settings in force, opens the store, and tries one title in a store of its own."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, dataclass

from titled.protocol.errors import RequestFailed, RpcError
from titled.protocol.locations import MEMORY
from titled_cli import describe, options, output
from titled_cli.connection import Connection, Json, connect

SAMPLE = "The login button does nothing on mobile Safari since the last release. Find the cause."
LONGEST_VALUE = 60

_ADVICE = {
    "timeout": "Raise timeoutMs if the model is slow to load, or name a smaller model.",
    "invalid_result": 'Try model.output = "json_schema", or another model.',
    "empty_result": "Try another model.output, or another model.",
}
_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@dataclass
class Finding:
    subject: str
    verdict: str
    detail: str


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--model", help="the model to try, as a session's route would name it")
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> int:
    report: Json = {"file": None, "settings": []}
    try:
        with connect(MEMORY) as trial:
            report = trial.call("server/settings")
            if not args.json:
                _print_settings(report)
            values = {setting["name"]: setting["value"] for setting in report["settings"]}
            findings = [
                _check_store(args.store),
                *_check_settings(values),
                _try_title(trial, values, args.model),
            ]
    except RpcError as error:
        findings = [Finding("settings", "problem", error.message)]
    healthy = all(finding.verdict != "problem" for finding in findings)
    if args.json:
        output.print_json({"ok": healthy, **report, "findings": list(map(asdict, findings))})
    else:
        for finding in findings:
            verdict = output.styled(f"{finding.verdict:<8}", _COLOURS[finding.verdict])
            print(f"{verdict}{finding.subject}: {output.safe(finding.detail)}")
    return 0 if healthy else 1


def _print_settings(report: Json) -> None:
    rows = [(row["name"], _shown(row["value"]), row["origin"]) for row in report["settings"]]
    name_width, value_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    print(output.safe(f"Settings (the file is {report['file']})"))
    for name, value, origin in rows:
        line = f"  {name:<{name_width}}  {value:<{value_width}}  {origin}"
        print(output.styled(line, "dim" if origin == "default" else None))
    print(flush=True)


def _shown(value: object) -> str:
    if value is None:
        return "unset"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return describe.shortened(text, LONGEST_VALUE)


def _check_store(store: str | None) -> Finding:
    try:
        with connect(store) as daemon:
            return Finding("store", "ok", daemon.call("server/status")["store"])
    except output.EXPECTED as error:
        return Finding("store", "problem", output.explain(error))


def _check_settings(values: Json) -> list[Finding]:
    findings = []
    if not values["enabled"]:
        findings.append(Finding("settings", "note", "enabled is false: nothing is titled unasked"))
    named = values["model.name"] or values["model.followRoute"]
    if named and not values["model.baseUrl"]:
        missing = "model.baseUrl is unset, so no model is called. Set it to the endpoint's URL."
        findings.append(Finding("model", "problem", missing))
    elif values["model.baseUrl"] and not named:
        missing = "model.name is unset, so no model is called. Set it, or model.followRoute."
        findings.append(Finding("model", "problem", missing))
    return findings


def _try_title(trial: Connection, values: Json, model: str | None) -> Finding:
    if values["model.baseUrl"] and values["model.followRoute"] and not values["model.name"]:
        if not model:
            return Finding("model", "note", "it follows each session's route; try one with --model")
    elif model:
        return Finding("model", "problem", "--model needs model.followRoute, and no model.name")
    # An import starts no provider, so the refresh makes the only call.
    trial.call(
        "session/import",
        sessionId="doctor",
        messages=[{"role": "user", "content": SAMPLE}],
        route={"provider": "doctor", "model": model} if model else None,
    )
    try:
        snapshot = trial.call("sessionTitle/refresh", sessionId="doctor")
    except RequestFailed as error:
        return Finding("model", "problem", f"{error}. {_ADVICE.get(error.reason, '')}".strip())
    route = snapshot["source"].get("model")
    if route is None:
        return Finding("title", "ok", f'"{snapshot["title"]}", made offline; nothing was sent')
    maker = f"{route['model']} ({route['provider']} endpoint)"
    return Finding("model", "ok", f'"{snapshot["title"]}" from {maker}, {_cost(trial)}')


def _cost(trial: Connection) -> str:
    page = trial.call("session/events", sessionId="doctor", type="session/title-llm-result")
    results = [event["data"] for event in page["events"]]
    seconds = sum(result["durationMs"] for result in results) / 1000
    tokens = sum(sum(result.get("usage", {}).values()) for result in results)
    cost = f"{output.count(len(results), 'request')} in {seconds:.1f} s"
    return f"{cost}, {output.count(tokens, 'token')}" if tokens else cost
