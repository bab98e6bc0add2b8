"""Make a CURVE key pair: NAME.key for the other end, and NAME.key_secret to keep."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the two files' path, without their endings")


def run(args: argparse.Namespace) -> None:
    from genepipe.serving.keys import make_keys

    print(*make_keys(args.name), sep="\n")
