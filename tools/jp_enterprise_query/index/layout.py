"""The tables of enterprises.db, and how values are keyed in them.

A company's `id` is its number in every bitmap and FTS5 table. Ids are never reused: a change of
its words retires the old row and appends a new one, and the `live` bitmap says which rows count.
"""

from jp_enterprise_query.corpus.schema import Schema

FORMAT_VERSION = 9  # an index of any other is built again
TOKENIZER = "mecab/unidic-lite-1.0/1"  # changes whenever the same text would give other words
APPLICATION_ID = int.from_bytes(b"JPEQ")

NAME_WEIGHT = 3  # a word in the name counts as this many in the description

# A term of `pairs` is two neighbouring words, and how often a row has them if more than once:
# 蓄電_池 or 蓄電_池!2. With the count in the term, FTS5 need not store positions.
JOINT, TIMES = "_", "!"
# After this, which folding never leaves, comes a word or a pair that names a described company's
# own business. Its count is how clearly: ｏｗｎ_蓄電_池!3.
OWN, OWN_LEVELS = "ｏｗｎ", 3

# Tokens of `names`, beside single characters: a whole name, the reading that MeCab gives a name
# that has none, the address's town, and the website.
WHOLE_NAME, SOUND, TOWN, SITE = "==", "~~", "@@", "//"

# Rows of `bitmaps` are keyed (field, value), or (field, bit) for a number. These are the others.
LIVE, LENGTH, NAME_BAND = "(live)", "(length)", "(name band)"
KNOWN = -1  # the key of the rows where a field has a value
LACKING = -2  # of those that are known to have none of its usual values
ESTIMATED = "≈"  # before a field's name: the same bitmaps, of its estimates
BOUNDED = -3  # the key of the rows whose estimate is only a bound
GUESSES, AGREES, DISAGREES = "(guesses)", "agrees", "disagrees"  # with a stated sector
SOURCES = "(sources)"  # keyed by each source
SPARE = "(spare)"  # by the header of a column under `extra`, where it is none of the user's own
CHANGES = "(changes)"  # starts the names of the layers of changes
UNLAYERED = -4  # its key of the rows whose changes are in none
BitmapKey = tuple[str, str | int]

# In `texts`, before a row's description and after it. No UTF-8 text holds the byte FF.
NAME_END, ROW_END = b"\n", b"\xff"

# Words arrive cut and folded, so FTS5 is told to split on spaces alone.
_PUNCTUATION = "!\"\"#$%&''()*+,-./:;<=>?@[\\]^_`{|}~"
_FTS = f"content='', tokenize=\"ascii tokenchars '{_PUNCTUATION}'\""


class Damaged(Exception):
    """Stored bytes that do not decode."""


def tables(schema: Schema) -> str:
    columns = ", ".join(schema[name].sql_columns() for name in schema.columns)
    return f"""
        PRAGMA application_id = {APPLICATION_ID};
        PRAGMA user_version = {FORMAT_VERSION};
        CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
        CREATE TABLE companies (
            id INTEGER PRIMARY KEY, {columns},
            extra TEXT,  -- JSON
            file TEXT,  -- only if it is not where its prefecture and number put it
            stamp INTEGER,
            guess TEXT,  -- with no industry: the classes that are estimated, a tab, and the basis
            UNIQUE (corporate_number));
        CREATE TABLE bitmaps (field TEXT, key, rows BLOB, UNIQUE (field, key));
        CREATE TABLE dictionaries (id INTEGER PRIMARY KEY, zstd BLOB);  -- named by blocks of texts
        CREATE TABLE texts (first_id INTEGER PRIMARY KEY, zstd BLOB);

        -- The description comes first because FTS5 spends two bytes on naming any other column.
        CREATE VIRTUAL TABLE docs USING fts5(description, name, {_FTS});
        CREATE VIRTUAL TABLE pairs USING fts5(pair, columnsize=0, detail=none, {_FTS});
        CREATE VIRTUAL TABLE names USING fts5(name, columnsize=0, {_FTS});
        CREATE TABLE frequent (term TEXT UNIQUE, counts BLOB);
        CREATE TABLE forms (form TEXT, inside INTEGER, word TEXT, PRIMARY KEY (form, inside, word))
            WITHOUT ROWID;
        -- Each line of state/changes/: where it is, and its date and kind.
        CREATE TABLE logged (number INTEGER, place INTEGER, event INTEGER,
            PRIMARY KEY (number, place)) WITHOUT ROWID;
    """


# Views of FTS5's postings. They are temporary so that a browser of the file never counts them.
VOCABULARY_VIEWS = "".join(
    f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{table}_{kind} "
    f"USING fts5vocab(main, {table}, {kind});"
    for table in ("docs", "pairs")
    for kind in ("row", "instance")
)


def change_fields(layer: int) -> tuple[str, str]:
    """The names of the bitmaps of a layer's dates, and of its kinds."""
    return f"{CHANGES} date {layer}", f"{CHANGES} kind {layer}"


def town_token(city: str, town: str) -> str:
    return f"{TOWN}{city}{town}".replace(" ", "")


def fts_phrase(tokens: list[str] | tuple[str, ...]) -> str:
    return '"' + " ".join(tokens).replace('"', '""') + '"'
