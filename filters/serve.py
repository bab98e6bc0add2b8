"""Answer tag and parse requests over ZeroMQ or HTTP. SIGHUP reloads the models; SIGTERM ends the work and exits."""

import argparse
import logging
import signal
from pathlib import Path

from genepipe.core.model_file import DEFAULT_PARSER, SUFFIX
from genepipe.errors import UsageError, needing
from genepipe.filters import endpoints, options
from genepipe.formats.source import display_name
from genepipe.serving.addresses import DEFAULT_ENDPOINT, IN_PROCESS


def configure(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, " (default: %(default)s)"
    add(
        "--bind", metavar="ENDPOINT", help=f"tcp://HOST:PORT or ipc://PATH (default without --http: {DEFAULT_ENDPOINT})"
    )
    add("--http", metavar="HOST:PORT", help="answer over HTTP, with a page for pasting text at /")
    add("--token-file", metavar="FILE", help="holds the token that HTTP clients must send; needed beyond loopback")
    add(
        "--model",
        action="append",
        metavar="NAME|PATH|NAME=PATH",
        help="repeatable; the first tagger and the first parser are the defaults (default: tag's and parse-cky's)",
    )
    add("--index", action=options.OneOrMore, metavar="PATH", help="link with this, from build-index; may be repeated")
    add("--workers", type=options.positive, default=options.cores(), metavar="N", help="default: one for each core")
    add("--queue", type=options.positive, default=256, metavar="N", help="requests that may wait" + default)
    add("--deadline", type=endpoints.seconds, default=60, metavar="SECONDS", help="of work on a request" + default)
    add("--max-request", type=options.positive, default=128, metavar="MIB", help="the size of a request" + default)
    endpoints.add_keys(parser)


def run(args: argparse.Namespace) -> None:
    from genepipe.serving.protocol import MIB
    from genepipe.serving.server import Limits, Server
    from genepipe.serving.service import Service
    from genepipe.serving.sockets import Listener

    if args.token_file is not None and args.http is None:
        raise UsageError("--token-file guards --http alone; ZeroMQ takes --key and --allow")
    is_http_only = args.http is not None and not args.bind
    if is_http_only and (args.key or args.allow):
        raise UsageError("--key and --allow guard --bind alone; HTTP takes --token-file")
    listener = Listener(IN_PROCESS if is_http_only else args.bind or DEFAULT_ENDPOINT, args.key, args.allow)
    models = _by_name(args.model or [options.default_model(), DEFAULT_PARSER])
    limits = Limits(args.workers, args.queue, args.deadline, args.max_request * MIB)
    gateway = None
    if args.http is not None:
        from genepipe.serving.http_access import Access

        access = Access(args.http, args.token_file)
        with needing("--http", "aiohttp"):
            from genepipe.serving.gateway import Gateway
        gateway = Gateway(access, limits)
    server = Server(listener, lambda: Service(models, args.index), limits, gateway)

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C does not wait
        server.stop()

    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, lambda *_: server.stop())
    signal.signal(signal.SIGHUP, lambda *_: server.reload())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S%z")
    logging.getLogger("genepipe").setLevel(logging.INFO)
    server.run()


def _by_name(choices: list[str]) -> dict[str, str]:
    models: dict[str, str] = {}
    for choice in choices:
        name, _, model = choice.partition("=")
        if not (name and model) or "/" in name or Path(choice).is_file():
            name, model = Path(choice).name.removesuffix(SUFFIX), choice
        if models.setdefault(display_name(name), model) != model:
            raise UsageError(f"two models are named {name}; tell them apart with --model NAME=PATH")
    return models
