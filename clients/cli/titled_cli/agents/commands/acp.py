from argparse import REMAINDER, ArgumentParser, Namespace

from titled_cli import options, output
from titled_cli.agents.acp.relay import Relay, exit_like_agent
from titled_cli.agents.acp.traffic import Traffic


def configure(parser: ArgumentParser) -> None:
    options.add_store(parser)
    parser.add_argument(
        "agent", metavar="AGENT", nargs=REMAINDER, help="the agent's command line, after --"
    )


def run(args: Namespace) -> None:
    command = args.agent[1:] if args.agent[:1] == ["--"] else args.agent
    if not command:
        raise output.Misuse("name the agent to run, as in `titled acp -- gemini --acp`")
    relay = Relay(command)
    traffic = Traffic(args.store, relay.inject)
    status = relay.run(traffic.from_editor, traffic.from_agent)
    traffic.settle()
    exit_like_agent(status)
