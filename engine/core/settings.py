"""Reading a TOML file into typed structs."""

import os
import re
import tomllib
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import msgspec

from genepipe.errors import UsageError

Settings = TypeVar("Settings")
_IN_TOML = {"str": "text in quotes", "int": "a whole number", "float": "a number", "bool": "true or false"}
_IN_TOML |= {"object": "a table", "array": "a list"}


def read_settings(path: str | os.PathLike[str], kind: type[Settings]) -> Settings:
    """A field of type `Path` counts from the file's own folder. A struct's `__post_init__` may raise `ValueError`."""
    try:
        settings: Settings = _typed(tomllib.loads(Path(path).read_bytes().decode("utf-8-sig")), kind, Path(path), ())
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None
    return settings


def beside(file: str | os.PathLike[str], name: object) -> Path:
    """A path that is written in `file`. It may hold ~ and $VARIABLES."""
    return Path(file).absolute().parent / os.path.expanduser(os.path.expandvars(msgspec.convert(name, str)))  # noqa: PTH111


def _typed(value: Any, kind: Any, file: Path, place: tuple[str, ...]) -> Any:
    """The innermost values go first, so that an error names its key. A mistyped key must never pass for a default."""
    where = f"{'.'.join(place)}: " if place else ""
    for option in _options(kind):
        if isinstance(value, dict) and hasattr(option, "__struct_fields__"):
            fields = {field.encode_name: field.type for field in msgspec.structs.fields(option)}
            for key in value:
                if key not in fields:
                    raise ValueError(f"{where}unknown key {key!r}; it takes {', '.join(fields)}")
                _typed(value[key], fields[key], file, (*place, key))
        elif get_origin(option) is type(value):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
                _typed(item, get_args(option)[-1], file, (*place, str(key)))
    try:
        return msgspec.convert(value, kind, dec_hook=lambda _, name: beside(file, name))
    except msgspec.ValidationError as error:
        message = re.sub(r"`([a-z |]+)`", _in_toml, str(error).replace("Object missing required field", "it needs"))
        raise ValueError(where + message.replace("Expected", "expected").replace("Invalid enum", "unknown")) from None


def _options(kind: Any) -> list[Any]:
    if get_origin(kind) in (Union, UnionType):
        return [option for part in get_args(kind) for option in _options(part)]
    return _options(get_args(kind)[0]) if get_origin(kind) is Annotated else [kind]


def _in_toml(kinds: re.Match[str]) -> str:
    return " or ".join(_IN_TOML.get(name, name) for name in kinds[1].split(" | ") if name != "null")
