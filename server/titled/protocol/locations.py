"""Where the store and the settings file are, for a given environment."""

import os
from collections.abc import Mapping

MEMORY = ":memory:"


def is_postgres(store: str) -> bool:
    return store.startswith(("postgresql://", "postgres://"))


def data_folder(environ: Mapping[str, str]) -> str:
    return _user_folder(environ, "XDG_DATA_HOME", "LOCALAPPDATA", ".local/share")


def settings_file(environ: Mapping[str, str]) -> str:
    folder = _user_folder(environ, "XDG_CONFIG_HOME", "APPDATA", ".config")
    return environ.get("TITLED_CONFIG") or os.path.join(folder, "config.toml")


def store_location(option: str | None, environ: Mapping[str, str]) -> str:
    """An absolute path, `:memory:` or a URL, from `--store`, TITLED_STORE or the default."""
    store = option or environ.get("TITLED_STORE") or os.path.join(data_folder(environ), "titled.db")
    if store == MEMORY or "://" in store:
        return store
    return os.path.realpath(os.path.expanduser(store))


def file_identity(store: str) -> tuple[int, int] | None:
    """Changes when a store's file is deleted or replaced. None if there is no such file."""
    try:
        found = os.stat(store) if os.path.isabs(store) else None
    except OSError:
        return None
    return found and (found.st_dev, found.st_ino)


def _user_folder(environ: Mapping[str, str], xdg: str, windows: str, default: str) -> str:
    # platformdirs reads only os.environ, and a resident daemon must follow its caller's.
    # A relative folder is ignored, as XDG says, so nothing comes from the working directory.
    home = environ.get("HOME") or os.path.expanduser("~")
    named = (environ.get(xdg, ""), environ.get(windows, "") if os.name == "nt" else "")
    base = next(filter(os.path.isabs, named), os.path.join(home, default))
    return os.path.join(base, "titled")
