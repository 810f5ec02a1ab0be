"""The commands `acp`, `hook`, `install`, `uninstall` and `sync`."""
