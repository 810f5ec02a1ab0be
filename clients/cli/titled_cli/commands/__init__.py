"""One module for each command; `titled_cli.main` has the table and the convention."""
