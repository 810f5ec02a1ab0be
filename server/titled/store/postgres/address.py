"""Reads a connection URL without letting its password into any message."""

import os
import re
from typing import Any, NamedTuple

import psycopg
from psycopg.conninfo import conninfo_to_dict

from titled.protocol.errors import RequestFailed

# Idle connections must outlive a NAT's memory, and a listener must learn that its peer is gone.
_DEFAULTS = {"fallback_application_name": "titled", "keepalives_idle": 30, "keepalives_count": 3}


class Address(NamedTuple):
    options: dict[str, Any]
    location: str


def parse(url: str) -> Address:
    # libpq's own complaints quote the URL, so none is passed on.
    invalid = RequestFailed(
        "store_error",
        "the PostgreSQL URL is not valid: check the names of its parameters,"
        " and percent-encode any @ / ? & % or space in a name or password",
    )
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise invalid from None
    # libpq would take the rest of a password with a bare @ or / for a host or a database.
    place = re.sub(r"^[^@/]*@", "", url.partition("://")[2]).partition("?")[0]
    if "@" in place or "?" in str(given.get("user")):
        raise invalid

    user, host, port, database = (
        given.get(name) or os.environ.get(variable, "")
        for name, variable in (
            ("user", "PGUSER"),
            ("host", "PGHOST"),
            ("port", "PGPORT"),
            ("dbname", "PGDATABASE"),
        )
    )
    location = f"postgresql://{user and f'{user}@'}{host}{port and f':{port}'}/{database}"
    return Address(_DEFAULTS | given | {"client_encoding": "utf8"}, location)
