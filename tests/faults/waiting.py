import time

from harness import DEADLINE


def until(condition, step=0.005):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(step)
