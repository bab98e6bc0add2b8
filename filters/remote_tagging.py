"""`tag --server`: input is read and output is written here, so the bytes are those of local tagging."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

from genepipe.core.model_file import ModelFile
from genepipe.core.workers import InOrder
from genepipe.errors import GenepipeError, UsageError
from genepipe.filters import endpoints
from genepipe.filters.streaming import Runner
from genepipe.serving import protocol
from genepipe.serving.client import TIMEOUT, Client
from genepipe.serving.protocol import Message, ServerError


@contextmanager
def remote_runner(args: argparse.Namespace) -> Iterator[Runner]:
    endpoints.input_names(args)
    key, server_key = endpoints.client_keys(args)
    with Client(
        args.server, timeout=args.timeout or TIMEOUT, connect_timeout=args.timeout, key=key, server_key=server_key
    ) as client:
        health = client.health()
        if health["protocol"] > protocol.VERSION:
            raise GenepipeError(f"{args.server} speaks protocol {health['protocol']}, which is newer; upgrade genepipe")
        taggers = {name: about for name, about in health["models"].items() if about["op"] == "tag"}
        model = _model_name(args.model, taggers)
        indexes = [args.index] if isinstance(args.index, str) else args.index
        if indexes:
            from genepipe.linking.linker import checksum_of

            if checksum_of([*map(ModelFile.open, indexes)]) != health["index_checksum"]:
                raise UsageError(f"the server does not link with {', '.join(indexes)}; start it with the same --index")
        link = True if args.index and args.link is None else args.link
        start = partial(client.start, model=model, threshold=args.threshold, link=link, species=args.species)
        for name in ("types", "id_threshold"):  # a server of an earlier release refuses these fields
            if getattr(args, name) is not None:
                start = partial(start, **{name: getattr(args, name)})
        try:
            start([])()  # a wrong option is told before any output, and for empty input too
        except ServerError as error:
            if error.code in (protocol.BAD_OPTION, protocol.UNKNOWN_MODEL):
                raise UsageError(error.message) from None
            raise
        start = partial(start, columns=taggers[model]["columns"])
        window = 2 * max(args.jobs if (args.jobs or 1) > 1 else health["workers"], 1) + 1
        yield lambda deliver: nullcontext(InOrder(start, deliver, window))


def _model_name(choice: str | None, taggers: Message) -> str:
    """A path never goes to the server: it stands for the loaded model with the same content."""
    names = list(taggers)
    if choice is not None:
        names = [choice] if choice in taggers else []
        if not names and Path(choice).is_file():
            checksum = ModelFile.open(choice).checksum
            names = [name for name, about in taggers.items() if about["checksum"] == checksum]
    if not names:
        raise UsageError(
            f"the server has not loaded {choice or 'a tagger'}; "
            + (f"give --model {' or '.join(taggers)}" if taggers else "start it with one as --model")
        )
    return names[0]
