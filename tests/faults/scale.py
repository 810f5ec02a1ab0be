import os

IS_FULL = os.environ.get("FAULTS") == "full"


def count(quick, full):
    return full if IS_FULL else quick
