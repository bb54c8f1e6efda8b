"""What programs may rely on. A line of surface.txt is never removed or changed, only added."""

import inspect
import runpy
from pathlib import Path

import jp_enterprise_query as api
from jp_enterprise_query.errors import Refused
from tests.support import ROOT, SAMPLE, run_json

LISTED = Path(__file__).with_name("surface.txt")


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
                for position, parameter in enumerate(inspect.signature(member).parameters):
                    yield f"python {qualified} {position} {parameter}"
    for error in (api.CompanyError, api.BadRequest, api.NoIndex, Refused):
        yield f"exit {error.exit_code} {error.__name__}"


def flags():
    for name, command in runpy.run_path(ROOT / "scripts/make_reference.py")["commands"]():
        yield f"command {name}"
        for parameter in command.params:
            yield from (f"command {name} {flag}" for flag in parameter.opts if flag[0] == "-")


def json_keys(data):
    env = {"COMPANY_DATA": data}
    imported = run_json("company", "import", SAMPLE, env=env)
    found = run_json("company-search", env=env)
    number = found["companies"][0]["corporate_number"]
    outputs = {
        "import": imported,
        "search": found,
        "groups": run_json("company-search", "--group-by", "industry", env=env),
        "grep": run_json("company-grep", "AI", env=env),
        "show": run_json("company", "show", number, env=env),
        "similar": run_json("company", "similar", number, env=env),
        "match": run_json("company", "match", SAMPLE.with_name("customers.csv"), env=env),
        **{name: run_json("company", name, env=env) for name in ("status", "verify", "build")},
    }
    for name, output in outputs.items():
        for key, value in output.items():
            yield f"json {name} {key}"
            if isinstance(value, list) and value and isinstance(value[0], dict):
                yield from (f"json {name} {key}[].{inner}" for inner in value[0])


def test_the_public_surface_is_the_listed_one(tmp_path):
    now = sorted({*python_api(), *flags(), *json_keys(tmp_path / "data")})
    (tmp_path / "surface.txt").write_text("\n".join(now) + "\n", "utf-8")
    listed = set(LISTED.read_text("utf-8").splitlines())
    assert listed - set(now) == set(), "these were promised"
    assert set(now) - listed == set(), f"if these are to be promised, copy {tmp_path}/surface.txt"
