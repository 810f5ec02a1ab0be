"""What an import did."""

from typing import Any


class Report:
    def __init__(self) -> None:
        self.sessions: set[str] = set()
        self.updated: set[str] = set()
        self.unchanged = 0
        self.ignored = 0
        self.failed: list[dict[str, str]] = []
        self.warnings: list[dict[str, str]] = []

    def fail(self, path: str, cause: object) -> None:
        reason = getattr(cause, "strerror", None) or str(cause)
        self.failed.append({"path": path, "reason": reason})

    def warn(self, path: str, reason: str) -> None:
        self.warnings.append({"path": path, "reason": reason})

    def summary(self) -> dict[str, Any]:
        return vars(self) | {"sessions": len(self.sessions), "updated": len(self.updated)}
