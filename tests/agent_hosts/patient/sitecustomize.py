"""On PYTHONPATH, lifts the deadlines of hooks and the proxy, which a busy machine may miss."""

import sys

if "hook" in sys.orig_argv:
    from titled_cli.agents.commands import hook

    hook.DEADLINE_SECONDS = 25
elif "acp" in sys.orig_argv:
    from titled_cli.agents.acp import traffic

    traffic.WAIT_SECONDS = 25
