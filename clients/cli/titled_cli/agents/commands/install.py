import os
import shlex
import sys
from argparse import ArgumentParser, Namespace

from titled.protocol.locations import store_location
from titled_cli import output, resident
from titled_cli.agents.commands import hook
from titled_cli.agents.hooks.hosts import HOSTS
from titled_cli.agents.hooks.settings import set_hooks


def configure(parser: ArgumentParser) -> None:
    hook.configure(parser)


def run(args: Namespace) -> None:
    host = HOSTS[args.host]
    # By its full path: an agent that an editor starts often has another PATH.
    is_script = os.path.basename(sys.argv[0]) == "titled"
    command = [os.path.abspath(sys.argv[0])] if is_script else [*resident.TITLED]
    command += ["hook", host.app]
    if args.tab_title:
        command += ["--tab-title"]
    if args.store:
        if "://" in args.store:
            raise output.Misuse("a URL may hold a password: set TITLED_STORE for the agent instead")
        command += ["--store", store_location(args.store, os.environ)]
    path = output.safe(host.settings_file())
    if set_hooks(host, shlex.join(command)):
        print(f"Added titled's hooks to {path}.\n{host.next_step}")
    else:
        print(f"{path} has titled's hooks already.")
