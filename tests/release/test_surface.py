"""What programs may rely on. No line of surface.txt goes or changes, but a type may widen."""

import inspect
import runpy
from pathlib import Path
from types import UnionType
from typing import Annotated, Union, get_args, get_origin

import jp_enterprise_query as api
from jp_enterprise_query.errors import Refused
from tests.support import ROOT, SAMPLE, run_json

LISTED = Path(__file__).with_name("surface.txt")


def typed(parameter):
    """Its type and default, spelt alike on every machine and version of Python."""
    kind, default = parameter.annotation, parameter.default
    if get_origin(kind) is Annotated:
        kind = get_args(kind)[0]
    text = "" if kind is parameter.empty else f": {spelt(kind)}"
    if default is parameter.empty:
        return text
    name = default.name if isinstance(default, Path) else getattr(default, "__name__", None)
    return f"{text} = {name or repr(default)}"


def spelt(kind):
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return spelt(inner[0])
    if origin in (Union, UnionType):
        return " | ".join(sorted(map(spelt, inner)))
    if origin or isinstance(kind, list):
        name = spelt(origin) if origin else ""
        return f"{name}[{', '.join(map(spelt, inner or kind))}]"
    name = getattr(kind, "__forward_arg__", None) or getattr(kind, "__name__", str(kind))
    return name.replace("NoneType", "None")


def python_api():
    for name in api.__all__:
        thing = getattr(api, name)
        if isinstance(thing, type) and issubclass(thing, Exception):
            continue
        members = {name: thing}
        if isinstance(thing, type):
            own = (key for key in vars(thing) if not key.startswith("_"))
            members |= {f"{name}.{key}": getattr(thing, key) for key in own}
        for qualified, member in members.items():
            if isinstance(member, property):
                yield f"python {qualified}"
            elif callable(member):
                for position, each in enumerate(inspect.signature(member).parameters.values()):
                    keyword = " (keyword)" * (each.kind is each.KEYWORD_ONLY)
                    yield f"python {qualified} {position} {each.name}{keyword}{typed(each)}"
    for error in (api.CompanyError, api.BadRequest, api.NoIndex, Refused):
        yield f"exit {error.exit_code} {error.__name__}"


def flags():
    for name, command in runpy.run_path(ROOT / "scripts/make_reference.py")["commands"]():
        yield f"command {name}"
        declared = inspect.signature(command.callback).parameters
        for each in command.params:
            kind = typed(declared[each.name]) if each.name in declared else ""
            yield from (f"command {name} {flag}{kind}" for flag in each.opts if flag[0] == "-")


def json_type(value):
    return "" if value is None else f": {type(value).__name__}"


def json_keys(data):
    env = {"COMPANY_DATA": data}
    imported = run_json("company", "import", SAMPLE, env=env)
    found = run_json("company-search", env=env)
    number = "9994942859575"
    outputs = {
        "import": imported,
        "search": found,
        "groups": run_json("company-search", "--group-by", "industry", env=env),
        "grep": run_json("company-grep", "AI", env=env),
        "show": run_json("company", "show", number, env=env),
        "similar": run_json("company", "similar", number, "--min-capital", 1, env=env),
        "match": run_json("company", "match", SAMPLE.with_name("customers.csv"), env=env),
        **{name: run_json("company", name, env=env) for name in ("status", "verify", "build")},
    }
    for name, output in outputs.items():
        for key, value in output.items():
            yield f"json {name} {key}{json_type(value)}"
            if isinstance(value, list) and value and isinstance(value[0], dict):
                yield from (
                    f"json {name} {key}[].{inner}{json_type(its)}"
                    for inner, its in value[0].items()
                )


def test_the_public_surface_is_the_listed_one(tmp_path):
    now = sorted({*python_api(), *flags(), *json_keys(tmp_path / "data")})
    (tmp_path / "surface.txt").write_text("\n".join(now) + "\n", "utf-8")
    listed = set(LISTED.read_text("utf-8").splitlines())
    assert listed - set(now) == set(), "these were promised"
    assert set(now) - listed == set(), f"if these are to be promised, copy {tmp_path}/surface.txt"
