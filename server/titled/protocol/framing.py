"""LSP's `Content-Length` framing, without I/O, for the server and the clients alike."""

MAX_FRAME_BYTES = 64 * 1024 * 1024
MAX_HEADER_BYTES = 8192


class BadFrame(Exception):
    """The stream cannot be read any further."""


class FrameTooLarge(BadFrame):
    """The announced length is over the limit."""


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class FrameReader:
    """Takes bytes as they arrive and gives whole bodies."""

    def __init__(self, limit: int = MAX_FRAME_BYTES) -> None:
        self._limit = limit
        self._buffer = bytearray()

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def next(self) -> bytearray | None:
        """The next body, or None until more has been fed."""
        buffer = self._buffer
        header_end = buffer.find(b"\r\n\r\n", 0, MAX_HEADER_BYTES)
        if header_end < 0:
            if len(buffer) >= MAX_HEADER_BYTES:
                raise BadFrame("expected a Content-Length header and an empty line, ended by CRLF")
            return None
        start = header_end + 4
        end = start + self._length(buffer[:header_end])
        if len(buffer) < end:
            return None
        if end > len(buffer) // 2:  # copy the smaller part: megabytes take milliseconds
            self._buffer = buffer[end:]
            del buffer[end:], buffer[:start]
            return buffer
        body = buffer[start:end]
        del buffer[:end]
        return body

    def finish(self) -> None:
        """Call at the end of input, once `next` gives None."""
        if self._buffer.strip():
            raise BadFrame("input ended before a whole Content-Length frame")

    def _length(self, header: bytearray) -> int:
        for line in header.split(b"\n"):
            name, _, value = line.partition(b":")
            if name.lower() != b"content-length":
                continue
            digits = value.strip()
            if not digits.isdigit():
                raise BadFrame("Content-Length is not a whole number")
            if len(digits) > 100 or (length := int(digits)) > self._limit:
                raise FrameTooLarge(f"a frame may hold at most {self._limit} bytes")
            return length
        raise BadFrame("the header has no Content-Length")
