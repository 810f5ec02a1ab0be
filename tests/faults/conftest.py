import gc
import logging
import os
import sys
import tempfile
import traceback
from pathlib import Path

import pytest

from faults.scale import IS_FULL
from faults.sockets import Line
from harness import clean_environ


def pytest_collection_modifyitems(items):
    if IS_FULL:
        for item in items:
            item.add_marker(pytest.mark.timeout(3600))


@pytest.fixture
def fork(spawn, home, store):
    """As `spawn`, but a fork of this process: it has little left to import or load."""
    import titled.rpc.resident
    import titled.store.sqlite  # noqa: F401
    from titled.main import serve
    from titled.protocol.data import Turn
    from titled.protocol.settings import Settings
    from titled.providers import offline

    for prompt in ("load the weights", "加载权重"):
        offline.compose([Turn(0, prompt)], [], Settings())

    environ = clean_environ(home)

    def fork(store=store, prepare=lambda: None, socket=None):
        def become_daemon():
            gc.freeze()  # no inherited file object may close a descriptor that is used again
            gc.enable()  # subprocess turns it off around a fork
            os.closerange(3, 65536)
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
            logging.root.handlers.clear()
            os.environ.clear()
            os.environ.update(environ)
            try:
                prepare()
                os._exit(serve(str(store), socket and str(socket)))
            finally:
                traceback.print_exc()
                os._exit(70)

        return spawn(store=store, preexec_fn=become_daemon, restore_signals=False)

    return fork


@pytest.fixture
def socket_path():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # tmp_path can be too long
        yield Path(folder) / "socket"


@pytest.fixture
def resident(fork, socket_path):
    """The process of a resident daemon."""
    return fork(socket=socket_path).process


@pytest.fixture
def dial(resident, socket_path):
    lines = []

    def dial(**settings):
        lines.append(Line(socket_path, **settings))
        return lines[-1]

    yield dial
    for line in lines:
        line.close()
