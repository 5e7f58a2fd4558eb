"""Programs written against a release must keep working.

public_api.json records every public name and parameter. After adding some, record them with
`python -m tests.test_public_api`, which refuses to record a break.
"""

import inspect
import json
import subprocess
import sys
from argparse import _SubParsersAction
from importlib import import_module
from pathlib import Path

import sktopics
from sktopics._cli.parser import build_parser

RECORD = Path(__file__).with_name("public_api.json")


def parameters(function):
    return [
        f"{p.name} {p.kind.name.lower()} {'required' if p.default is p.empty else 'optional'}"
        for p in inspect.signature(function).parameters.values()
    ]


def current():
    api = {}
    for module in [sktopics, *(import_module(f"sktopics.{m}") for m in sktopics._SUBMODULES)]:
        for name in module.__all__:
            item, path = getattr(module, name), f"{module.__name__}.{name}"
            is_warning = inspect.isclass(item) and issubclass(item, Warning)
            api[path] = parameters(item) if callable(item) and not is_warning else []
            for member, value in inspect.getmembers(item) if inspect.isclass(item) else ():
                ours = getattr(getattr(value, "fget", value), "__module__", None) or ""
                if not member.startswith("_") and ours.startswith("sktopics"):
                    api[f"{path}.{member}"] = parameters(value) if callable(value) else []
    commands = next(a for a in build_parser()._actions if isinstance(a, _SubParsersAction))
    for command, parser in commands.choices.items():
        for action in parser._actions:
            api |= {f"sktopics {command} {flag}": [] for flag in action.option_strings}
    return api


def breaks(old, new):
    found = [f"{name} is gone" for name in old if name not in new]
    for name in old.keys() & new.keys():
        before, after = ([p.split() for p in api[name]] for api in (old, new))
        for place, (parameter, kind, need) in enumerate(before):
            among = after[place : place + 1] if "positional" in kind else after
            if not any(p[:2] == [parameter, kind] and p[2] in (need, "optional") for p in among):
                found.append(f"{name}: {parameter} moved, went or became required")
        known = {p[0] for p in before}
        added = [p[0] for p in after if p[0] not in known and p[2] == "required"]
        found += [f"{name}: {parameter} is new and required" for parameter in added]
    return found


def test_nothing_recorded_is_broken_and_everything_is_recorded():
    old, new = json.loads(RECORD.read_text()), current()
    assert breaks(old, new) == []
    assert old == new, "Record the additions: python -m tests.test_public_api"


def test_breaks_are_told_from_additions():
    old = {"f": parameters(lambda a, b=1, *, c=1: None)}
    assert not breaks(old, {"f": parameters(lambda a, b=1, e=1, *, d=1, c=1: None), "g": []})
    for broken in (lambda b, a=1, *, c=1: 0, lambda a, b, *, c=1: 0, lambda a, b=1, *, d, c=1: 0):
        assert breaks(old, {"f": parameters(broken)})
    assert breaks(old, {})


def test_help_and_metrics_do_not_import_torch():
    code = "import sys, sktopics.metrics, sktopics._cli.parser; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


if __name__ == "__main__":
    if RECORD.exists() and (problems := breaks(json.loads(RECORD.read_text()), current())):
        sys.exit("\n".join(problems))
    rows = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in sorted(current().items()))
    RECORD.write_text("{\n" + ",\n".join(rows) + "\n}\n")
