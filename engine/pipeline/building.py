"""`train --config`: building a tagger, a parser, an index or a list of names from its recipe."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from genepipe.core.model_file import shipped_models, write_model
from genepipe.core.settings import beside, read_settings
from genepipe.core.trees.treebank import trees_of
from genepipe.errors import UsageError
from genepipe.parsing.neural.training import Schedule
from genepipe.parsing.training import train_parser
from genepipe.parsing.transforms import Transform
from genepipe.pipeline.index_building import IndexRecipe, build_index
from genepipe.pipeline.recipe import NamesRecipe, ParserRecipe, Recipe
from genepipe.pipeline.texts import read_text
from genepipe.tagging.features.feature_set import named_sets
from genepipe.tagging.merging import kuo
from genepipe.vocabulary.gene_info import read_gene_info

Output = str | os.PathLike[str]
AnyRecipe = Recipe | ParserRecipe | IndexRecipe | NamesRecipe
_KINDS: dict[str, type[Any]] = {"tagger": Recipe, "parser": ParserRecipe, "index": IndexRecipe, "names": NamesRecipe}


def read_recipe(path: Output) -> AnyRecipe:
    given = read_settings(path, dict)
    kind = given.get("kind", "tagger")
    if kind not in list(_KINDS):
        raise UsageError(f"{path}: there is no kind {kind!r}; choose from {', '.join(_KINDS)}")
    recipe: AnyRecipe = read_settings(path, _KINDS[kind])
    for included in getattr(recipe, "include", ()):
        other = read_settings(included, _KINDS[kind])
        taken = {key: getattr(other, key) for key in read_settings(included, dict) if key not in given}
        recipe = replace(recipe, **taken | {"corpus": other.corpus + getattr(recipe, "corpus", [])})
        given |= taken
    if isinstance(recipe, Recipe):
        if recipe.features not in (None, *named_sets()):
            recipe = replace(recipe, features=str(beside(path, recipe.features)))
        if recipe.start_from not in (None, *shipped_models()):
            recipe = replace(recipe, start_from=str(beside(path, recipe.start_from)))
        recipe = replace(recipe, plain=recipe.plain or any(corpus.labels for corpus in recipe.corpus))
    return recipe


def files_of(value: object) -> Iterator[Path]:
    """Every file and folder that a recipe names."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from files_of(item)
    else:
        for name in getattr(value, "__struct_fields__", ()):
            yield from files_of(getattr(value, name))


def build_parser(recipe: ParserRecipe, output: Output) -> None:
    method = Transform() if recipe.method == "pcfg" else Schedule(recipe.epochs or Schedule.epochs, seed=recipe.seed)
    trees = list(trees_of(read_text([recipe.treebank], "ptb")))
    train_parser(output, trees, method, read_text(recipe.vectors), recipe.credit)


def build_names(recipe: NamesRecipe, output: Output) -> None:
    genes = [gene for gene in read_gene_info(recipe.gene_info) if gene.official]
    arrays = kuo.packed_dictionary(name for gene in genes for name in (gene.symbol, *gene.synonyms))
    write_model(output, kuo.KIND, {}, recipe.credit | {"genes": len(genes)}, arrays)


BUILDERS: dict[str, Callable[[Any, Output], None]] = {
    "parser": build_parser,
    "index": build_index,
    "names": build_names,
}
