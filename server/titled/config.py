"""Gathers a connection's settings from their layers, and remembers where each came from."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from titled.protocol.errors import InvalidParams
from titled.protocol.locations import settings_file
from titled.protocol.params import SettingInForce, SettingsReport
from titled.protocol.settings import Settings

OTHER_VARIABLES = {"TITLED_STORE", "TITLED_CONFIG", "TITLED_DISABLE", "TITLED_IDLE_SECONDS"}
# Meant for one endpoint: they do not follow when a later layer names another.
BOUND_TO_ENDPOINT = ("model.apiKeyEnv", "model.endpoint", "model.extraBody")


class Config(NamedTuple):
    settings: Settings
    report: SettingsReport


def _flat(values: Mapping[str, Any]) -> dict[str, Any]:
    flat = dict(values)
    model = flat.pop("model", None)
    if model is not None and not isinstance(model, dict):
        raise InvalidParams("setting `model` must be a table; name a model with `model.name`")
    return flat | {f"model.{name}": value for name, value in (model or {}).items()}


DEFAULTS = _flat(msgspec.to_builtins(Settings()))
VARIABLES = {"TITLED_" + re.sub(r"\.|(?=[A-Z])", "_", name).upper(): name for name in DEFAULTS}


def load(environ: Mapping[str, str], options: Mapping[str, Any]) -> Config:
    path = settings_file(environ)
    chosen = {name: SettingInForce(name, value, "default") for name, value in DEFAULTS.items()}
    layers = [
        _layer(_read_file(path, required=bool(environ.get("TITLED_CONFIG"))), path),
        list(_from_variables(environ)),
        _layer(options, "initializationOptions"),
    ]
    if _is_disabled(environ):
        layers.append([SettingInForce("enabled", False, "TITLED_DISABLE")])

    for layer in layers:
        endpoint = chosen["model.baseUrl"].value
        if endpoint and any(s.name == "model.baseUrl" and s.value != endpoint for s in layer):
            chosen |= {n: SettingInForce(n, DEFAULTS[n], "default") for n in BOUND_TO_ENDPOINT}
        chosen |= {setting.name: setting for setting in layer}

    _refuse_unknown_variables(environ, key_variable=chosen["model.apiKeyEnv"].value)
    settings = _typed({name: setting.value for name, setting in chosen.items()})
    return Config(settings, SettingsReport(path, list(chosen.values())))


def _read_file(path: str, required: bool) -> dict[str, Any]:
    try:
        text = Path(path).read_text("utf-8-sig")
        import tomllib  # most starts have no file to read

        return tomllib.loads(text)
    except (OSError, ValueError) as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) and not required:
            return {}
        raise InvalidParams(f"cannot read {path} as TOML in UTF-8: {error}") from error


def _layer(values: Mapping[str, Any], origin: str) -> list[SettingInForce]:
    """A null leaves a setting as it was: editors send one for each that is not set."""
    flat = _flat(values)
    return [_checked(name, value, origin) for name, value in flat.items() if value is not None]


def _from_variables(environ: Mapping[str, str]) -> Iterator[SettingInForce]:
    for variable, name in VARIABLES.items():
        if text := environ.get(variable):
            yield _checked(name, text, variable, from_text=True)


def _checked(name: str, value: Any, origin: str, from_text: bool = False) -> SettingInForce:
    if name not in DEFAULTS:
        alike = [known for known in DEFAULTS if _letters(name) in _letters(known)]
        hint = f"; did you mean `{alike[0]}`?" if alike else ""
        raise InvalidParams(f"unknown setting `{name}` in {origin}{hint}")
    try:
        if from_text and isinstance(DEFAULTS[name], dict):
            value = msgspec.json.decode(value)
        settings = _typed({name: value}, strict=not from_text)
    except msgspec.DecodeError as error:
        problem = str(error).partition(" - at ")[0]
        raise InvalidParams(f"invalid setting `{name}` in {origin}: {problem}") from error
    return SettingInForce(name, _flat(msgspec.to_builtins(settings))[name], origin)


def _typed(flat: Mapping[str, Any], strict: bool = True) -> Settings:
    nested: dict[str, Any] = {"model": {}}
    for name, value in flat.items():
        table, _, key = name.rpartition(".")
        (nested[table] if table else nested)[key] = value
    return msgspec.convert(nested, Settings, strict=strict)


def _is_disabled(environ: Mapping[str, str]) -> bool:
    return environ.get("TITLED_DISABLE", "").lower() not in ("", "0", "false")


def _refuse_unknown_variables(environ: Mapping[str, str], key_variable: str | None) -> None:
    """A misspelt opt-out must not pass in silence."""
    known = {*VARIABLES, *OTHER_VARIABLES, key_variable}
    for variable in environ:
        if (
            variable.startswith("TITLED_")
            and not variable.endswith("_KEY")
            and variable not in known
        ):
            raise InvalidParams(f"unknown setting {variable} in the environment")


def _letters(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())
