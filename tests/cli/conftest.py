from cli.running import titled  # noqa: F401
