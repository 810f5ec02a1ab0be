"""The locks beside a resident daemon's socket, which the daemon and its callers both take."""


def try_lock(descriptor: int) -> bool:
    import fcntl  # Windows has none, and no resident daemon either

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
