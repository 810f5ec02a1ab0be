"""The JSON Schema of the protocol. `python -m titled.protocol.schema` prints it."""

import json
from typing import Any

import msgspec

from titled.protocol.methods import TO_CLIENT, TO_SERVER, VERSION
from titled.protocol.settings import Settings


def schema() -> dict[str, Any]:
    methods = TO_SERVER | TO_CLIENT
    types = [part for method in methods.values() for part in method]
    schemas, definitions = msgspec.json.schema_components([Settings, *types])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"titled protocol, version {VERSION}",
        "settings": schemas[0],
        "methods": {
            name: {
                "to": "server" if name in TO_SERVER else "client",
                "params": params,
                "result": result,
            }
            for name, params, result in zip(methods, schemas[1::2], schemas[2::2], strict=True)
        },
        "$defs": definitions,
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
