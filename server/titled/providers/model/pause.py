"""When to leave an endpoint alone. Times are seconds on any steady clock."""

from titled.providers.model.responses import Fault

_FIRST_WAIT = 15.0
_LONGEST_WAIT = 600.0
_LONGEST_ASKED = 86_400.0
# One session may fail for what it says. This many in a row, and it is the endpoint.
_SESSIONS = 3


class Pause:
    def __init__(self) -> None:
        self._began = self._until = 0.0
        self._wait = _FIRST_WAIT
        self._failing: set[str] = set()

    def remaining(self, now: float) -> float:
        return max(self._until - now, 0)

    def answered(self, sent: float) -> None:
        """A call that was already under way when the pause began does not end it."""
        if sent >= self._began:
            self._until, self._wait = 0.0, _FIRST_WAIT
            self._failing.clear()

    def failed(self, fault: Fault, session_id: str, now: float) -> None:
        if len(self._failing) < _SESSIONS:
            self._failing.add(session_id)
        if fault.retry_after is not None:
            self._began = now
            self._until = max(self._until, now + min(fault.retry_after, _LONGEST_ASKED))
        elif not self.remaining(now) and (
            fault.status == 429 or fault.unreachable or len(self._failing) == _SESSIONS
        ):
            self._began, self._until = now, now + self._wait
            self._wait = min(self._wait * 2, _LONGEST_WAIT)
