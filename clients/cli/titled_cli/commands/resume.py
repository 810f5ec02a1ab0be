from argparse import ArgumentParser, Namespace

from titled_cli import launching, options, output, sessions
from titled_cli.connection import connect


def configure(parser: ArgumentParser) -> None:
    options.add_session(parser)
    parser.add_argument("--print", action="store_true", help="print the command and run nothing")
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    with connect(args.store) as daemon:
        launch = launching.plan(sessions.find(daemon, args.id))
    if not (args.json or args.print):
        launching.hand_over(launch)
    if args.json:
        output.print_json(launch._asdict())
    else:
        print(output.safe(launch.for_a_shell()))
    if problem := launching.missing_folder(launch):
        output.warn(problem)
