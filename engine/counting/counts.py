"""The counts, in SQL. A concept is an id, or else a spelling; a unit is a sentence, or else a document."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from genepipe.counting.staging import Part
from genepipe.entities.gene import ID_PREFIX
from genepipe.errors import GenepipeError
from genepipe.formats.rows import DELETED, Cells

Orthologue = Callable[[str], tuple[str, str] | None]  # from a gene's id to the id and symbol that it counts under
_CHUNK_ROWS = 1 << 15
_SLICE_ROWS = 1 << 18
_THREAD_MEGABYTES = 250

# DuckDB can group, join and sort on disk, but several such steps in one statement may run out of memory together.
# So each large step makes a table. A join holds its right side in memory, as written here.
_DOCUMENTS = rf"""
CREATE TABLE records AS
SELECT document, id, type = '{DELETED}' AS deleted, if("distinct", document, 0) AS apart, year, pmid, doi, retracted
FROM staged WHERE first;

CREATE TABLE newest AS SELECT max(document) AS document FROM records GROUP BY id, apart;

CREATE TABLE versions AS  -- PubMed writes a citation's second version as PMID.2
SELECT document, apart, regexp_replace(id, '^(\d+)\.[1-9]\d?$', '\1') AS citation,
    coalesce(try_cast(regexp_extract(id, '^\d+\.([1-9]\d?)$', 1) AS INT), 1) AS version
FROM records SEMI JOIN newest USING (document) WHERE deleted IS NOT true;

CREATE TABLE kept AS SELECT arg_max(document, version) AS document FROM versions GROUP BY citation, apart;
CREATE TABLE dropped AS SELECT document, deleted FROM records ANTI JOIN kept USING (document);

CREATE VIEW documents AS
SELECT document, id, year, pmid, doi, retracted IS true AS retracted FROM records ANTI JOIN dropped USING (document);
"""
_MENTIONS = r"""
CREATE TABLE orthologues (gene VARCHAR, human VARCHAR, human_symbol VARCHAR);

CREATE VIEW mentions AS
WITH each_id AS (  -- BRCA1/2 has two ids, and its symbol lists two
    SELECT document, unit, type, text, sentence, unnest(if(len(ids) > 0, ids, [''])) AS id,
        unnest(CASE WHEN coalesce(len(ids), 0) < 2 THEN [symbol]
            WHEN len(string_split(symbol, ',')) = len(ids) THEN string_split(symbol, ',') END) AS symbol
    FROM staged WHERE text IS NOT NULL AND (len(getvariable('types')) = 0 OR type IN getvariable('types')))
SELECT document, unit, type, text, sentence, coalesce(human, id) AS id, coalesce(human_symbol, symbol) AS symbol,
    if(id = '', lower(nfc_normalize(regexp_replace(coalesce(symbol, text), '\s\s+|[\t\r\n\xa0]', ' ', 'g'))), '')
        AS spelling
FROM each_id ANTI JOIN dropped USING (document) LEFT JOIN orthologues ON id = gene;
"""
_CONCEPTS = """
CREATE TABLE names AS
SELECT type, id, spelling, coalesce(symbol, text) AS name, symbol IS NULL AS unofficial, count(*) AS times
FROM mentions GROUP BY ALL;

CREATE TABLE chosen_names AS
FROM names QUALIFY row_number() OVER (PARTITION BY type, id, spelling ORDER BY unofficial, times DESC, name) = 1;

CREATE TABLE concepts AS
SELECT row_number() OVER (ORDER BY type, name, id, spelling)::INT AS concept, type, id, spelling, name
FROM chosen_names;

CREATE TABLE uses AS SELECT concept, document, unit FROM mentions JOIN concepts USING (type, id, spelling);
CREATE TABLE in_documents AS SELECT concept, document, count(*)::INT AS mentions FROM uses GROUP BY ALL;

CREATE TABLE totals AS
SELECT concept, count(*) AS documents, sum(mentions)::BIGINT AS mentions FROM in_documents GROUP BY ALL;

CREATE TABLE ranked AS FROM (FROM totals WHERE documents >= getvariable('least')) JOIN concepts USING (concept);
"""
RANK = "documents DESC, mentions DESC, concept"
_UNITS = """
CREATE TABLE units AS SELECT DISTINCT concept, document, {unit} AS unit FROM uses;
SET VARIABLE n = (SELECT count(*)::DOUBLE FROM (SELECT DISTINCT document, unit FROM units));
CREATE TABLE sizes AS SELECT concept, count(*)::DOUBLE AS size FROM units GROUP BY ALL;
CREATE TABLE frequent AS FROM units SEMI JOIN ranked USING (concept);
CREATE OR REPLACE TABLE frequent AS FROM frequent ORDER BY document;
DROP TABLE units;
CREATE TABLE meetings (one INT, other INT, times INT);
"""
# The sorted table lets DuckDB read only the documents of one slice.
_MEETINGS = """
INSERT INTO meetings
WITH slice AS (FROM frequent WHERE document BETWEEN $1 AND $2)
SELECT x.concept, y.concept, count(*) FROM slice x JOIN slice y USING (document, unit)
WHERE x.concept < y.concept GROUP BY x.concept, y.concept, document
"""
# With k units that hold both, a and b that hold each, and n in all:
#   npmi = ln(k n / (a b)) / −ln(k / n)
#   llr = 2 Σ observed ln(observed / expected), over the four cells of the table; negative if k is below chance
_PAIRS = """
CREATE TABLE together AS
SELECT one, other, sum(times)::BIGINT AS k, count(*) AS documents
FROM meetings GROUP BY ALL HAVING documents >= getvariable('least');

CREATE MACRO xlnx(x) AS x * ln(greatest(x, 1));
CREATE TABLE pairs AS
WITH sized AS (
    SELECT together.*, x.size AS a, y.size AS b, getvariable('n') AS n
    FROM together JOIN sizes x ON x.concept = one JOIN sizes y ON y.concept = other)
SELECT one, other, k AS sentences, documents, if(k = n, 1, round(ln(k * n / (a * b)) / -ln(k / n), 4)) + 0 AS npmi,
    round(2 * sign(k * n - a * b) * (xlnx(k) + xlnx(a - k) + xlnx(b - k) + xlnx(n - a - b + k)
        - xlnx(a) - xlnx(n - a) - xlnx(b) - xlnx(n - b) + xlnx(n)), 4) + 0 AS llr
FROM sized;
"""
PAIR_RANK = "llr DESC, documents DESC, one, other"


class Answer(NamedTuple):
    kinds: dict[str, type]
    chunks: Iterator[Cells]


class Choices(NamedTuple):
    types: Sequence[str] = ()  # all, if empty
    least: int = 1  # documents, for a row to be shown
    by_sentence: bool = True
    orthologue: Orthologue | None = None


@contextmanager
def open_counts(parts: Sequence[Part], choices: Choices, megabytes: int, jobs: int) -> Iterator["Counts"]:
    """What does not fit into `megabytes` goes into the folder of the parts."""
    # With one or two threads, DuckDB doubles a grouping's hash table instead of spilling it, and may overshoot.
    threads = max(3, min(jobs, megabytes // _THREAD_MEGABYTES))
    settings: dict[str, Any] = {"memory_limit": f"{megabytes}MB", "threads": threads}
    settings |= {"temp_directory": str(parts[0].path.with_name("spilled")), "autoinstall_known_extensions": False}
    try:
        with duckdb.connect(config=settings) as database:
            database.execute("SET enable_progress_bar = false; SET preserve_insertion_order = false")
            database.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
            database.read_parquet([str(part.path) for part in parts]).create_view("staged")
            yield Counts(database, choices)
    except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
        remedy = "raise --memory, or set TMPDIR to a folder with more room"
        raise GenepipeError(f"counting failed ({str(error).splitlines()[0]}); {remedy}") from None


class Counts:
    def __init__(self, database: duckdb.DuckDBPyConnection, choices: Choices) -> None:
        self._database, self.choices = database, choices
        database.execute("SET VARIABLE types = ?::VARCHAR[]", [list(choices.types)])
        database.execute("SET VARIABLE least = ?", [choices.least])
        database.execute(_DOCUMENTS + _MENTIONS)
        if choices.orthologue:
            self._fold(choices.orthologue)
        database.execute(_CONCEPTS)

    def _fold(self, orthologue: Orthologue) -> None:
        genes = self.rows("SELECT DISTINCT id FROM mentions WHERE starts_with(id, ?)", ID_PREFIX)
        if folded := [(gene, *human) for (gene,) in genes if (human := orthologue(gene))]:
            columns = [pa.array(column) for column in zip(*folded, strict=True)]
            self._database.from_arrow(pa.table(columns, ["gene", "human", "symbol"])).insert_into("orthologues")

    def run(self, statement: str, *values: object) -> None:
        self._database.execute(statement, values)

    def rows(self, query: str, *values: object) -> list[Any]:
        return self._database.execute(query, values).fetchall()

    def replaced(self) -> int:
        """How many documents gave way to a later one with the same id, or to its deletion."""
        [(count,)] = self.rows("SELECT count(*) FROM dropped WHERE deleted IS NOT true")
        return int(count)

    def ranking(self) -> Answer:
        kinds = {"type": str, "id": str, "name": str, "documents": int, "mentions": int}
        columns = "type, nullif(id, ''), name, documents, mentions"
        return self._answer(kinds, f"SELECT {columns} FROM ranked ORDER BY {RANK}")

    def find_pairs(self) -> None:
        """Makes the table `pairs`."""
        self.run(_UNITS.format(unit="unit" if self.choices.by_sentence else 0))
        starts = self.rows(f"SELECT DISTINCT document FROM frequent WHERE rowid % {_SLICE_ROWS} = 0 ORDER BY ALL")
        for (first,), (after,) in pairwise([(0,), *starts, (1 << 62,)]):
            self.run(_MEETINGS, first, after - 1)
        self.run(_PAIRS)

    def pairs(self) -> Answer:
        self.find_pairs()
        names = {f"{column}_{side}": str for side in "ab" for column in ("type", "id", "name")}
        numbers = {"sentences": int, "documents": int, "npmi": float, "llr": float}
        if not self.choices.by_sentence:
            del numbers["sentences"]
        self.run(
            """CREATE TABLE described AS
            SELECT pairs.*, a.type AS type_a, nullif(a.id, '') AS id_a, a.name AS name_a,
                b.type AS type_b, nullif(b.id, '') AS id_b, b.name AS name_b
            FROM pairs JOIN ranked a ON a.concept = one JOIN ranked b ON b.concept = other"""
        )
        return self._answer(names | numbers, f"SELECT {', '.join(names | numbers)} FROM described ORDER BY {PAIR_RANK}")

    def sentences(self, name: str) -> Answer:
        """`name` is an id or a name of the ranking, in any case."""
        self.run(
            """CREATE TABLE found AS SELECT DISTINCT document, unit, sentence FROM mentions
            SEMI JOIN (FROM concepts WHERE lower(?) IN (lower(id), lower(name))) USING (type, id, spelling)""",
            name,
        )
        self.run("CREATE TABLE quoted AS FROM documents JOIN found USING (document)")
        kinds = {"id": str, "year": int, "sentence": str}
        return self._answer(kinds, "SELECT id, year, sentence FROM quoted ORDER BY document, unit")

    def _answer(self, kinds: dict[str, type], query: str) -> Answer:
        result = self._database.execute(query)
        chunks = iter(lambda: result.fetchmany(_CHUNK_ROWS), [])
        return Answer(kinds, (dict(zip(kinds, map(list, zip(*rows, strict=True)), strict=True)) for rows in chunks))
