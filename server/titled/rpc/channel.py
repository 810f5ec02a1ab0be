"""Frames over a byte stream, with bounds on what one client can make the daemon hold or do."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any, cast

from titled.protocol.framing import BadFrame, FrameReader, frame
from titled.rpc.linger import Linger

MIB = 1024 * 1024
# Reading pauses at any of these, until the work or the output has drained.
MAX_OPEN_REQUESTS = 256
MAX_OPEN_BYTES = 32 * MIB
PAUSE_AT_UNSENT = 16 * MIB
# A client that lets notifications pile up this far is dropped.
DROP_AT_UNSENT = 96 * MIB
# One turn of the loop takes in this much; then other connections have theirs.
TURN_BYTES = 32 * 1024
TURN_REQUESTS = 16
TURN_SECONDS = 0.01  # requests that make a turn longer than this are taken fewer at a time
FLUSH_SECONDS = 10

log = logging.getLogger(__name__)

OnFrame = Callable[[bytearray], asyncio.Future[Any] | None]


class Channel(asyncio.Protocol):
    """`on_frame` gives the future of the work that a frame started, unless it is done already."""

    def __init__(self, on_frame: OnFrame, on_bad_frame: Callable[[BadFrame], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._on_frame = on_frame
        self._on_bad_frame = on_bad_frame
        self._frames = FrameReader()
        self._input: asyncio.ReadTransport
        self._output: asyncio.WriteTransport
        self._unsent: list[bytes] = []
        self._open: dict[asyncio.Future[Any], int] = {}
        self._open_bytes = 0
        self._at_eof = self._paused = self._output_full = self._will_flush = False
        self._linger = Linger()
        self._allowance = TURN_REQUESTS
        self._next_turn: asyncio.Handle | None = None
        self._connected, self._output_closed = asyncio.Event(), asyncio.Event()
        self.ended = asyncio.Event()  # no further frame will be taken

    def send(self, body: bytes) -> None:
        self._unsent.append(frame(body))
        if not self._will_flush:
            self._will_flush = True
            self._loop.call_soon(self._flush)

    async def close(self) -> None:
        await self._connected.wait()
        self._flush()
        self._output.close()
        try:
            await asyncio.wait_for(self._output_closed.wait(), FLUSH_SECONDS)
        except TimeoutError:
            self._output.abort()
        self._input.close()

    def attach_output(self, transport: asyncio.BaseTransport) -> None:
        self._output = cast(asyncio.WriteTransport, transport)
        self._output.set_write_buffer_limits(PAUSE_AT_UNSENT)

    def output_lost(self) -> None:
        """Frames that have arrived still take effect, though no answer can be sent."""
        self._output_closed.set()
        self._at_eof, self._output_full = True, False
        self._schedule_turn()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._input = cast(asyncio.ReadTransport, transport)
        if not hasattr(self, "_output"):
            self.attach_output(transport)
        self._connected.set()

    def data_received(self, data: bytes) -> None:
        if not self.ended.is_set():
            self._linger.heard()
            self._frames.feed(data)
            self._take_turn()

    def eof_received(self) -> bool:
        self._at_eof = True
        self._schedule_turn()
        return True  # answers are still to be sent

    def connection_lost(self, error: Exception | None) -> None:
        self.eof_received()
        if self._input is cast(object, self._output):
            self.output_lost()

    def pause_writing(self) -> None:
        self._output_full = True

    def resume_writing(self) -> None:
        self._output_full = False
        self._schedule_turn()

    def _take_turn(self) -> None:
        self._next_turn, self._will_flush = None, True
        try:
            self._pause_input(self._take_frames())
        except BadFrame as error:
            self._on_bad_frame(error)
            self.ended.set()
        self._flush()

    def _take_frames(self) -> bool:
        """Tells whether frames may be left over."""
        taken = started = 0
        while not self.ended.is_set():
            busy = len(self._open) >= MAX_OPEN_REQUESTS or self._open_bytes > MAX_OPEN_BYTES
            if busy or self._output_full:
                return True
            if taken > TURN_BYTES or started >= self._allowance:
                if started:
                    self._loop.call_soon(self._allow, started, time.perf_counter())
                self._schedule_turn()
                return True
            if (body := self._frames.next()) is None:
                if self._at_eof:
                    self._frames.finish()
                    self.ended.set()
                break
            taken += len(body) + 32
            if (work := self._on_frame(body)) is not None:
                started += 1
                self._open[work] = len(body)
                self._open_bytes += len(body)
                work.add_done_callback(self._on_done)
        return False

    def _allow(self, started: int, began: float) -> None:
        """Runs just after the first step of the requests that a turn started."""
        affordable = started * TURN_SECONDS / max(time.perf_counter() - began, 1e-6)
        self._allowance = max(1, min(TURN_REQUESTS, int(affordable)))

    def _on_done(self, work: asyncio.Future[Any]) -> None:
        self._open_bytes -= self._open.pop(work)
        if self._paused:
            self._schedule_turn()

    def _schedule_turn(self) -> None:
        self._next_turn = self._next_turn or self._loop.call_soon(self._take_turn)

    def _pause_input(self, paused: bool) -> None:
        if paused != self._paused and not self._at_eof and not self._input.is_closing():
            (self._input.pause_reading if paused else self._input.resume_reading)()
        self._paused = paused

    def _flush(self) -> None:
        self._will_flush = False
        unsent, self._unsent = self._unsent, []
        if not unsent or self._output.is_closing():
            return
        if self._output_full and self._output.get_write_buffer_size() > DROP_AT_UNSENT:
            log.warning("dropping a client that has stopped reading")
            self.ended.set()
            self._output.abort()
        else:
            self._output.write(b"".join(unsent))
            if not self._open:
                self._linger.answered()
