"""Fetch the public corpora, list them with their sources, or check a fetched copy."""

import argparse
import tempfile
from pathlib import Path

from genepipe.corpora.catalog import CORPORA, Corpus
from genepipe.corpora.downloads import Downloads
from genepipe.corpora.fetch import State, install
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
    if args.action == "list":
        for corpus in map(CORPORA.__getitem__, names):
            print(f"{corpus.name}: {corpus.about} ({corpus.terms})")
            print("".join(f"  {source.name}  {source.url}\n" for source in corpus.sources), end="")
        return 0
    if args.action == "check":
        return max(_check(CORPORA[name], args.dir / name) for name in names)
    args.dir.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".downloads.", dir=args.dir) as temporary:
        return max(_fetch(args, CORPORA[name], args.downloads or Path(temporary)) for name in names)


def _check(corpus: Corpus, folder: Path) -> int:
    state = State.of(corpus, folder)
    unsound = {"missing": state.missing, "changed": state.changed}
    faults = [f"{kind} {', '.join(files)}" for kind, files in unsound.items() if files]
    print(f"{corpus.name}: {'; '.join(faults) or 'sound'}{_differences(state.differing)}")
    return FAILED if faults else 0


def _fetch(args: argparse.Namespace, corpus: Corpus, downloads: Path) -> int:
    try:
        with progress("B") as advance:
            origin = Downloads(downloads, advance) if args.source is None else args.source
            fetched, state = install(corpus, args.dir / corpus.name, origin, advance, args.force)
    except DataError as error:
        say("corpus", f"{corpus.name}: {error}")
        return FAILED
    done = f"fetched ({corpus.terms})" if fetched else "already there"
    print(f"{args.dir / corpus.name}: {done}{_differences(state.differing)}", flush=True)
    return 0


def _differences(files: list[str]) -> str:
    return f"; not the same as the copies behind genepipe's figures: {', '.join(files)}" if files else ""
