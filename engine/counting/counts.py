"""The counts, in SQL. A concept is an id, or else a spelling; a unit is a sentence, or else a document."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from genepipe.counting.staging import Part
from genepipe.entities.gene import ID_PREFIX
from genepipe.errors import GenepipeError
from genepipe.formats.rows import DELETED, Cells

Orthologue = Callable[[str], tuple[str, str] | None]  # from a gene's id to the id and symbol that it counts under
_CHUNK_ROWS = 1 << 15

# Each step is a grouping, join or sort, which DuckDB can do on disk. Lists and modes it could not.
_DOCUMENTS = rf"""
CREATE TABLE records AS SELECT document, id, type = '{DELETED}' AS deleted, "distinct", year, pmid, doi, retracted
FROM staged WHERE first;

CREATE TABLE documents AS
WITH newest AS (SELECT max(document) AS document FROM records GROUP BY id, if("distinct", document, 0)),
versions AS (  -- PubMed writes a citation's second version as PMID.2
    SELECT document, if("distinct", document, 0) AS apart,
        regexp_replace(id, '^(\d+)\.[1-9]\d?$', '\1') AS citation,
        coalesce(try_cast(regexp_extract(id, '^\d+\.([1-9]\d?)$', 1) AS INT), 1) AS version
    FROM records SEMI JOIN newest USING (document) WHERE deleted IS NOT true)
SELECT document, id, year, pmid, doi, retracted IS true AS retracted FROM records
SEMI JOIN (SELECT arg_max(document, version) AS document FROM versions GROUP BY citation, apart) USING (document);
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
FROM each_id SEMI JOIN documents USING (document) LEFT JOIN orthologues ON id = gene;
"""
_CONCEPTS = """
CREATE TABLE concepts AS
WITH names AS (
    SELECT type, id, spelling, coalesce(symbol, text) AS name, symbol IS NULL AS unofficial, count(*) AS times
    FROM mentions GROUP BY ALL),
chosen AS (
    FROM names QUALIFY row_number() OVER (PARTITION BY type, id, spelling ORDER BY unofficial, times DESC, name) = 1)
SELECT row_number() OVER (ORDER BY type, name, id, spelling)::INT AS concept, type, id, spelling, name FROM chosen;

CREATE VIEW named AS
SELECT concept, document, unit, text, sentence FROM mentions JOIN concepts USING (type, id, spelling);

CREATE TABLE uses AS SELECT concept, document, unit, count(*)::INT AS mentions FROM named GROUP BY ALL;
CREATE VIEW in_documents AS SELECT concept, document, sum(mentions) AS mentions FROM uses GROUP BY ALL;

CREATE TABLE totals AS
SELECT concept, count(*) AS documents, sum(mentions)::BIGINT AS mentions FROM in_documents GROUP BY ALL;
"""
RANKED = "FROM totals JOIN concepts USING (concept)"
RANK = "documents DESC, mentions DESC, concept"
# With k units that hold both, a and b that hold each, and n in all:
#   npmi = ln(k n / (a b)) / −ln(k / n)
#   llr = 2 Σ observed ln(observed / expected), over the four cells of the table; negative if k is below chance
_PAIRS = """
CREATE MACRO xlnx(x) AS x * ln(greatest(x, 1));
CREATE TABLE units AS SELECT DISTINCT concept, document, {unit} AS unit FROM uses;
SET VARIABLE n = (SELECT count(*)::DOUBLE FROM (SELECT DISTINCT document, unit FROM units));

CREATE VIEW pairs AS
WITH sizes AS (SELECT concept, count(*)::DOUBLE AS size FROM units GROUP BY ALL),
frequent AS (FROM units SEMI JOIN (FROM totals WHERE documents >= getvariable('least')) USING (concept)),
in_each AS (
    SELECT x.concept AS one, y.concept AS other, count(*) AS times
    FROM frequent x JOIN frequent y USING (document, unit) WHERE x.concept < y.concept GROUP BY one, other{apart}),
together AS (
    SELECT one, other, sum(times)::BIGINT AS k, {documents} AS documents
    FROM in_each GROUP BY ALL HAVING documents >= getvariable('least')),
sized AS (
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
    settings: dict[str, Any] = {"memory_limit": f"{megabytes}MB", "threads": jobs}
    settings |= {"temp_directory": str(parts[0].path.with_name("spilled")), "autoinstall_known_extensions": False}
    try:
        with duckdb.connect(config=settings) as database:
            database.execute("SET enable_progress_bar = false; SET preserve_insertion_order = false")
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

    def rows(self, query: str, *values: object) -> list[Any]:
        return self._database.execute(query, values).fetchall()

    def replaced(self) -> int:
        """How many documents gave way to a later one with the same id, or to its deletion."""
        [(count,)] = self.rows(
            "SELECT count(*) - (SELECT count(*) FROM documents) FROM records WHERE deleted IS NOT true"
        )
        return int(count)

    def ranking(self) -> Answer:
        kinds = {"type": str, "id": str, "name": str, "documents": int, "mentions": int}
        columns = "type, nullif(id, ''), name, documents, mentions"
        return self._answer(kinds, f"SELECT {columns} {RANKED} WHERE documents >= getvariable('least') ORDER BY {RANK}")

    def find_pairs(self) -> None:
        """Makes the view `pairs`."""
        by_sentence = {"unit": "unit", "apart": ", document", "documents": "count(*)"}
        by_document = {"unit": "0", "apart": "", "documents": "sum(times)::BIGINT"}
        self._database.execute(_PAIRS.format_map(by_sentence if self.choices.by_sentence else by_document))

    def pairs(self) -> Answer:
        self.find_pairs()
        names = {f"{column}_{side}": str for side in "ab" for column in ("type", "id", "name")}
        numbers = {"sentences": int, "documents": int, "npmi": float, "llr": float}
        if not self.choices.by_sentence:
            del numbers["sentences"]
        return self._answer(
            names | numbers,
            f"""SELECT a.type, nullif(a.id, ''), a.name, b.type, nullif(b.id, ''), b.name, {", ".join(numbers)}
            FROM pairs JOIN concepts a ON a.concept = one JOIN concepts b ON b.concept = other ORDER BY {PAIR_RANK}""",
        )

    def sentences(self, name: str) -> Answer:
        """`name` is an id or a name of the ranking, in any case."""
        return self._answer(
            {"id": str, "year": int, "sentence": str},
            """WITH wanted AS (FROM concepts WHERE lower($1) IN (lower(id), lower(name))),
            found AS (SELECT DISTINCT document, unit, sentence FROM named SEMI JOIN wanted USING (concept))
            SELECT id, year, sentence FROM found JOIN documents USING (document) ORDER BY document, unit""",
            name,
        )

    def _answer(self, kinds: dict[str, type], query: str, *values: object) -> Answer:
        result = self._database.execute(query, values)
        chunks = iter(lambda: result.fetchmany(_CHUNK_ROWS), [])
        return Answer(kinds, (dict(zip(kinds, map(list, zip(*rows, strict=True)), strict=True)) for rows in chunks))
