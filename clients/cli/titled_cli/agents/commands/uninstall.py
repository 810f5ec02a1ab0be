from argparse import ArgumentParser, Namespace

from titled_cli import output
from titled_cli.agents.hooks.hosts import HOSTS
from titled_cli.agents.hooks.settings import set_hooks


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=HOSTS)


def run(args: Namespace) -> None:
    host = HOSTS[args.host]
    path = output.safe(host.settings_file())
    if set_hooks(host, None):
        print(f"Removed titled's hooks from {path}. Sessions keep their titles.")
    else:
        print(f"{path} has none of titled's hooks.")
