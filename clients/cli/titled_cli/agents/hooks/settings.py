"""Puts our hooks into a host's settings file, and takes them out."""

import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from titled_cli.agents.hooks import jsonc
from titled_cli.agents.hooks.hosts import Host
from titled_cli.output import Failure
from titled_cli.readers.fields import at, items, string

MAX_BYTES = 16 * 1024 * 1024


def set_hooks(host: Host, command: str | None) -> bool:
    """Leaves `command` as our only hook, or none. Gives whether the file had to change."""
    path = Path(host.settings_file()).resolve()  # a link into somebody's dotfiles stays a link
    before = _read(path, host)
    wanted = sorted((event, command) for event in host.events if command)
    # Codex asks for trust again when a hook moves, so those that are right are left alone.
    if sorted((place[1], found) for place, found in _our_hooks(before, host)) == wanted:
        return False
    text = before
    for place, _ in reversed(_our_hooks(before, host)):
        text = _without(text, place)
    for event in host.events if command else ():
        text = _with(text, event, {"hooks": [{"type": "command", "command": command}]})
    _write(path, text)
    return True


def _read(path: Path, host: Host) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB")
        text = path.read_bytes().decode()
        if not text.lstrip("\ufeff").strip():
            return "{}\n"
        _check_shape(jsonc.load(text), host)
    except FileNotFoundError:
        return "{}\n"
    except (ValueError, RecursionError) as error:
        cause = "it is not saved as UTF-8" if isinstance(error, UnicodeError) else error
        raise Failure(
            f"{path} was left as it is, since it is not valid settings: {cause}"
        ) from None
    return text


def _check_shape(settings: object, host: Host) -> None:
    if not isinstance(settings, dict):
        raise ValueError("it must hold a JSON object")
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise ValueError("`hooks` must be an object")
    for event in host.events:
        if not isinstance(hooks.get(event, []), list):
            raise ValueError(f"`hooks.{event}` must be an array")


def _our_hooks(text: str, host: Host) -> list[tuple[jsonc.Path, str]]:
    """Those of any installation of titled, but no longer command that merely includes one."""
    program = (
        r"""(?:'[^']*/titled'|"[^"]*/titled"|(?:\S*/)?titled|(?:'[^']*'|\S+) -P -m titled_cli)"""
    )
    ours = re.compile(rf"""{program} hook {host.app}(?: (?:'[^']*'|[^;&|'])*)?""")
    hooks = at(jsonc.load(text), "hooks") or {}
    return [
        (("hooks", event, group_number, "hooks", number), hook["command"])
        for event in hooks
        for group_number, group in enumerate(items(hooks, event))
        for number, hook in enumerate(items(group, "hooks"))
        if ours.fullmatch(string(hook, "command"))
    ]


def _without(text: str, place: jsonc.Path) -> str:
    """Takes out the hook, together with the group, event and `hooks` that hold nothing else."""
    hooks = jsonc.load(text)["hooks"]
    groups = hooks[place[1]]
    for holder, length in ((groups[place[2]]["hooks"], 5), (groups, 3), (hooks, 2)):
        if len(holder) > 1:
            return jsonc.remove(text, place[:length])
    return jsonc.remove(text, ["hooks"])


def _with(text: str, event: str, group: object) -> str:
    hooks = jsonc.load(text).get("hooks")
    if hooks is None:
        return jsonc.add(text, [], {event: [group]}, key="hooks")
    if event not in hooks:
        return jsonc.add(text, ["hooks"], [group], key=event)
    return jsonc.add(text, ["hooks", event], group)


def _write(path: Path, text: str) -> None:
    """In one step, since a running host may read its settings at any moment."""
    if path.exists() and not os.access(path, os.W_OK):
        raise Failure(f"{path} is read-only")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(text.encode())
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
