import gc
import os
import sys
import traceback

import pytest

from faults.scale import IS_FULL
from harness import clean_environ


def pytest_collection_modifyitems(items):
    if IS_FULL:
        for item in items:
            item.add_marker(pytest.mark.timeout(3600))


@pytest.fixture
def fork(spawn, home, store):
    """As `spawn`, but a fork of this process: it skips the imports, which are most of a start."""
    import titled.rpc.daemon
    import titled.store.sqlite  # noqa: F401
    from titled.main import serve

    environ = clean_environ(home)

    def fork(store=store, prepare=lambda: None):
        def become_daemon():
            gc.freeze()  # no inherited file object may close a descriptor that is used again
            os.closerange(3, 65536)
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
            os.environ.clear()
            os.environ.update(environ)
            try:
                prepare()
                os._exit(serve(str(store)))
            finally:
                traceback.print_exc()
                os._exit(70)

        return spawn(store=store, preexec_fn=become_daemon)

    return fork
