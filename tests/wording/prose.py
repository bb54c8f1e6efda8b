"""Finding the English in the source that is not marked for translation."""

import ast
import re

from scripts.make_catalogue import PACKAGE, help_texts, marked_in

# What no reader is shown as a message: patterns, SQL, keys, and the text of stored files.
NOT_MESSAGES = {
    "__init__.py": None,
    "claude/installation.py": {"_FOR_GIT", "_register", "_add_hooks"},
    "claude/memory.py": {"_CURSOR_HEADER", "_SEAL", "_rules"},
    "claude/session.py": {"record", "save_log", "_history_entry", "_Plan"},
    "claude/settings_json.py": {"QUERIES", "rules_for"},
    "claude/shell.py": {"_COUNTERPARTS"},
    "cli/app.py": {"meant"},
    "cli/hook.py": None,  # it must speak even if the package is broken
    "index/own_business.py": None,
    "render/spreadsheets.py": {"_text_cell"},
    "render/terminal.py": {"_excerpt"},
    "corpus/fields/industries.py": {
        "sql_columns",
        "stand_ins",
    },  # a basis is translated by its kind
    "corpus/sites.py": {"from_a_site"},
    "corpus/fields/places.py": {"sql_columns"},
    "corpus/pack.py": {"stamps"},
    "index/layout.py": None,
    "index/postings.py": None,
    "index/reader.py": {"_FROM_ROWS", "_LARGER_FIRST", "sorted_by"},
    "index/vocabulary.py": None,
    "ingest/fetching/sites.py": {"_HEALTH_CENTRES"},
    "ingest/columns.py": {"columns_of"},
    "ingest/sources/invoice.py": {"_WITHHELD"},
    "japanese/addresses.py": {"_ENGLISH_NAMES"},
    "japanese/business_words.py": {"_OF_ANY_TRADE"},
    "japanese/short_names.py": {"_HEADS"},
    "search/lookup/guesses.py": {"query"},
    "japanese/dates.py": {"_MONTH_NAMES"},
    "japanese/trade_words.py": None,
    "mcp/server.py": {"_INSTRUCTIONS"},  # these two are for a model, as SKILL.md is
    "mcp/tools.py": {"TOOLS"},
    "personal/memory_index.py": None,
    "personal/recall.py": None,
    "search/matching/headings.py": None,
    "search/matching/report.py": {"_keys"},
    "search/text/grammar.py": {"show"},
    "web/safety.py": {"_HEADERS"},
}
_SQL = re.compile(r"SELECT|INSERT|PRAGMA|CREATE|DELETE|UPDATE|WHERE|DROP| IN |PRIMARY|VACUUM")
# Two words in a row, of which one may be a placeholder.
_PROSE = re.compile(
    r"(?<![\\\w-])[A-Za-z]+[,:;.]? (?:\d+ )?[a-z]{2}|\0[,:;]? \(?[a-z]{2}"
    r"|(?<![\w-])[A-Za-z]{2,}[:,]? [\0一-鿿]"
)


def unmarked():
    """Each such literal, with its file."""
    helps = set(help_texts())
    for path in sorted(PACKAGE.rglob("*.py")):
        names = NOT_MESSAGES.get(path.relative_to(PACKAGE).as_posix(), ())
        if names is not None:
            found = unmarked_in(ast.parse(path.read_bytes()), names)
            yield from ((path, node) for node in found if _text(node) not in helps)


def unmarked_in(tree, skipped_names=()):
    for node in _literals(tree, skipped_names):
        if _PROSE.search(_text(node)) and not _SQL.search(_text(node)):
            yield node


def _literals(node, skipped_names):
    if isinstance(node, ast.JoinedStr):
        yield node
        children = [part.value for part in node.values if isinstance(part, ast.FormattedValue)]
    elif isinstance(node, ast.Constant):
        yield from [node] * isinstance(node.value, str)
        children = []
    elif _is_docstring(node) or _name(node) in (*skipped_names, "outcome"):  # which is logged
        children = []
    elif marked_in(node):
        children = [*(a for a in node.args if not isinstance(a, ast.Constant)), *node.keywords]
    elif isinstance(node, ast.Call) and ast.unparse(node.func).startswith("re."):
        children = node.args[1:]

    elif isinstance(node, ast.Dict):
        children = node.values
    else:
        hints = getattr(node, "annotation", None), getattr(node, "returns", None)
        children = [child for child in ast.iter_child_nodes(node) if child not in hints]
    for child in children:
        yield from _literals(child, skipped_names)


def _is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _name(node):
    if isinstance(node, ast.Assign | ast.AnnAssign):
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        return ast.unparse(target).rpartition(".")[2]
    return node.name if isinstance(node, ast.FunctionDef) else None


def _text(node):
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(part.value if isinstance(part, ast.Constant) else "\0" for part in parts)
