"""The reference pages and the schema are held to the code, and the daemon to the schema."""

import json
import re
from pathlib import Path
from typing import get_args

import jsonschema
import pytest

from harness import RpcFailure, assistant, user
from titled import config
from titled.core import events
from titled.protocol.errors import Reason
from titled.protocol.methods import TO_CLIENT, TO_SERVER
from titled.protocol.schema import schema

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = json.loads((DOCS / "protocol.schema.json").read_text())


def rows(page, heading):
    """The cells of every table on the page whose first column has this heading."""
    tables = re.findall(rf"(?m)^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", (DOCS / page).read_text())
    return [line.strip("| ").split(" | ") for table in tables for line in table.splitlines()]


def names(page, heading):
    return {name for row in rows(page, heading) for name in re.findall("`(.+?)`", row[0])}


def test_the_schema_is_current():
    assert schema() == SCHEMA, "run `make schema`"


def test_the_protocol_page_has_every_method_with_its_params():
    assert names("protocol.md", "Method") == {*TO_SERVER, *TO_CLIENT}
    for name, params, _ in rows("protocol.md", "Method"):
        reference = SCHEMA["methods"][name.strip("`")]["params"]["$ref"]
        shape = SCHEMA["$defs"][reference.rpartition("/")[2]]
        fields = {f + "?" * (f not in shape["required"]) for f in shape["properties"]}
        assert set(re.findall(r"[\w?]+", params)) == fields, name


def test_the_protocol_page_has_every_event_type_and_reason():
    types = {value for name, value in vars(events).items() if name.isupper() and name != "SHAPES"}
    assert names("protocol.md", "Event type") == types
    assert names("protocol.md", "Reason") == set(get_args(Reason))


def test_the_settings_page_has_every_setting_and_variable():
    listed = {row[1].strip("`"): row[0].strip("`") for row in rows("settings.md", "Setting")}
    assert listed == config.VARIABLES
    assert names("settings.md", "Variable") == config.OTHER_VARIABLES


def test_the_daemon_serves_every_method(daemon):
    for method in sorted(TO_SERVER, key=lambda name: name == "server/stop"):
        try:
            daemon.call(method)
        except RpcFailure as failure:
            assert failure.code == -32602, method


@pytest.mark.parametrize("method", ["session/append", "session/list", "session/events"])
def test_results_match_the_schema(daemon, method):
    params = {"sessionId": "s", "messages": [user("Fix the build"), assistant(None)]}
    daemon.call("session/append", **params)
    expected = SCHEMA["methods"][method]["result"] | {"$defs": SCHEMA["$defs"]}
    jsonschema.validate(daemon.call(method, **params), expected)
