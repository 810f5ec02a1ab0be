"""Runs the agent and carries lines both ways. Signals go to it, and its status comes back."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from titled_cli import output

Filter = Callable[[bytes], bytes]

BUFFER = 1024 * 1024
_SIGNAL_NAMES = ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_SIGNALS = [getattr(signal, name) for name in _SIGNAL_NAMES if hasattr(signal, name)]


class Relay:
    def __init__(self, command: Sequence[str]) -> None:
        self._editor = open(1, "wb", closefd=False)  # noqa: SIM115
        self._writing = threading.Lock()
        self._is_mid_line = False
        # The agent's children may keep its output open, so a mark of our own says where it ends.
        self._end_mark = b"%b\n" % os.urandom(16).hex().encode()
        self._output, self._output_entry = os.pipe()
        try:
            self._agent = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=self._output_entry
            )
        except OSError as error:
            status = 127 if isinstance(error, FileNotFoundError) else 126
            raise output.Failure(f"cannot run {command[0]}: {error.strerror}", status) from None
        for number in _SIGNALS:
            signal.signal(number, lambda number, _: self._agent.send_signal(number))

    def inject(self, line: bytes) -> None:
        with self._writing, suppress(OSError):
            if not self._is_mid_line:
                self._write(line)

    def run(self, from_editor: Filter, from_agent: Filter) -> int:
        """Gives the agent's status once all that it wrote has gone out."""
        threading.Thread(target=self._carry_input, args=[from_editor], daemon=True).start()
        carrier = threading.Thread(target=self._carry_output, args=[from_agent], daemon=True)
        carrier.start()
        status = self._agent.wait()
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        with suppress(OSError):
            os.write(self._output_entry, self._end_mark)
        carrier.join()
        return status

    def _carry_input(self, filtered: Filter) -> None:
        assert self._agent.stdin
        with (
            suppress(OSError),
            self._agent.stdin as agent,
            open(0, "rb", BUFFER, closefd=False) as lines,
        ):
            for line in lines:
                agent.write(filtered(line))
                agent.flush()

    def _carry_output(self, filtered: Filter) -> None:
        """If the editor has gone, the pipe closes and the agent learns of it as it would alone."""
        with suppress(OSError), open(self._output, "rb", BUFFER) as lines:
            for line in lines:
                is_last = line.endswith(self._end_mark)
                line = filtered(line.removesuffix(self._end_mark))
                with self._writing:
                    self._is_mid_line = is_last and bool(line) and not line.endswith(b"\n")
                    self._write(line)
                if is_last:
                    return

    def _write(self, line: bytes) -> None:
        self._editor.write(line)
        self._editor.flush()


def exit_like_agent(status: int) -> NoReturn:
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)  # a thread may still be waiting for the editor's input
