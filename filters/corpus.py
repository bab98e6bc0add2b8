"""Fetch the public corpora, list them with their sources, or check a fetched copy."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from genepipe.corpora.catalog import CORPORA
from genepipe.corpora.downloads import Downloads
from genepipe.corpora.fetch import State, gather_copy, gather_downloads, install
from genepipe.errors import DataError, UsageError
from genepipe.filters import options
from genepipe.filters.cli import FAILED, say
from genepipe.filters.progress import progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["fetch", "list", "check"])
    parser.add_argument("names", nargs="*", metavar="CORPUS", help=f"{', '.join(CORPORA)} (default: all)")
    options.add_corpora(parser, "--dir", "holds a folder for each corpus")
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument("--source", metavar="DIR|URL", help="copy from another such folder, not the public sources")
    origin.add_argument("--downloads", type=Path, metavar="DIR", help="keep the downloads here, and use those there")
    parser.add_argument("--force", action="store_true", help="fetch again, replacing the files that are there")


def run(args: argparse.Namespace) -> int:
    names = list(dict.fromkeys(name.lower() for name in args.names)) or list(CORPORA)
    if unknown := [name for name in names if name not in CORPORA]:
        raise UsageError(f"no corpus {unknown[0]!r}; there are {', '.join(CORPORA)}")
    return {"fetch": _fetch, "list": _list, "check": _check}[args.action](args, names)


def _list(args: argparse.Namespace, names: list[str]) -> int:
    for name in names:
        corpus = CORPORA[name]
        print(f"{name}: {corpus.about} ({corpus.terms})")
        print("".join(f"  {source.name}  {source.url}\n" for source in corpus.sources), end="")
    return 0


def _check(args: argparse.Namespace, names: list[str]) -> int:
    status = 0
    for name in names:
        state = State.of(CORPORA[name], args.dir / name)
        unsound = {"missing": state.missing, "changed": state.changed}
        faults = [f"{kind} {', '.join(files)}" for kind, files in unsound.items() if files]
        print(f"{name}: {'; '.join(faults) or 'sound'}{_differences(state.differing)}")
        status = FAILED if faults else status
    return status


def _fetch(args: argparse.Namespace, names: list[str]) -> int:
    status = 0
    args.dir.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".downloads.", dir=args.dir) as temporary:
        for name in names:
            corpus, downloads = CORPORA[name], args.downloads or Path(temporary)
            try:
                with progress("B") as advance:
                    if args.source is None:
                        gather = partial(gather_downloads, corpus, Downloads(downloads, advance))
                    else:
                        gather = partial(gather_copy, corpus, f"{args.source.rstrip('/')}/{name}", advance)
                    outcome = install(corpus, args.dir / name, gather, force=args.force)
            except DataError as error:
                say("corpus", f"{name}: {error}")
                status = FAILED
            else:
                done = f"fetched ({corpus.terms})" if outcome.fetched else "already there"
                print(f"{args.dir / name}: {done}{_differences(outcome.differing)}", flush=True)
    return status


def _differences(files: list[str]) -> str:
    return f"; not the same as the copies behind genepipe's figures: {', '.join(files)}" if files else ""
