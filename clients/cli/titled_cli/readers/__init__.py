"""Readers turn a host's files into `session/import` params, one module a format.

A reader has `claims(record)`, true for a record that only its format has, and `sessions(source)`.
A reader of a running agent's files also has `APP` and `folders(environ)`, and one whose sessions
depend on other files has `beside(path)`, which changes when they do. Readers of hosts with hooks
have `own_folder(environ)`, where the settings are, and `HAS_HEADER` and `TITLE_MARK`, for
`source.part` and `source.current_title`.

Hooks import these modules on every prompt, so they load nothing heavy.
"""
