"""List the shipped models, or print one model's settings and provenance as JSON."""

import argparse
import json

from genepipe.core.model_file import ModelFile, shipped_models


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="NAME|PATH")


def run(args: argparse.Namespace) -> None:
    if args.model:
        file = ModelFile.open(args.model)
        facts = {"path": str(file.path), "kind": file.kind, "checksum": file.checksum, "provenance": file.provenance}
        fields = {**facts, "settings": file.settings}.items()
        print("{\n" + ",\n".join(f' "{name}": {json.dumps(value)}' for name, value in fields) + "\n}")
        return
    for name, path in shipped_models().items():
        print(f"{name:14} {ModelFile.open(path).kind:10}{path.stat().st_size / 1e6:5.1f} MB  {path.with_suffix('.md')}")
