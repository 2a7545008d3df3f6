"""Code that was written for release 6c2a347 still imports and calls what it did."""

import builtins
import enum
import importlib
import importlib.util
import os

import numpy as np
import pytest
import tensorflow as tf

import release_surface as surface
from release_values import stored

MODULES = stored("surface")
COMMANDS = stored("command_line")
BASES = vars(builtins) | {
    "tf.data.Dataset": tf.data.Dataset,
    "enum.IntEnum": enum.IntEnum,
    "os.PathLike": os.PathLike,
}


def named(path):
    if path in BASES:
        return BASES[path]
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)


def class_breaks(old, cls):
    for base in old["bases"]:
        if not issubclass(cls, named(base)):
            yield f"it is no {base}"
    for name, value in old.get("members", {}).items():
        if getattr(cls, name, None) != value:
            yield f"{name} is not {value}"
    fields = surface.field_names(cls)
    if fields[: len(old.get("fields", []))] != old.get("fields", []):
        yield f"its fields were {old['fields']} and are {fields}"
    for name in old["attributes"]:
        if not hasattr(cls, name) and name not in fields:
            yield f"{name} is gone"
    for name, parameters in old["methods"].items():
        if not hasattr(cls, name):
            yield f"{name} is gone"
            continue
        for problem in surface.signature_breaks(parameters, surface.method_parameters(cls, name)):
            yield f"{name}: {problem}"


def breaks(old, module, name):
    if not hasattr(module, name):
        yield "it is gone"
        return
    value = getattr(module, name)
    if old["in_all"] and name not in getattr(module, "__all__", [name]):
        yield "it has left __all__"
    if "same_as" in old and value is not named(old["same_as"]):
        yield f"it is not {old['same_as']}"
    if "parameters" in old:
        yield from surface.signature_breaks(old["parameters"], surface.parameters(value))
    if old["kind"] == "class":
        yield from class_breaks(old, value)
    if "value" in old and surface.literal(value) != old["value"]:
        yield f"it was {old['value']} and is {surface.literal(value)}"
    if "items" in old and not set(old["items"]) <= set(value):
        yield f"it has lost {set(old['items']) - set(value)}"


@pytest.mark.parametrize(
    "path", MODULES, ids=[f"{module['status']}-{path}" for path, module in MODULES.items()]
)
def test_a_module_keeps_its_names_and_signatures(path):
    module = importlib.import_module(path)
    problems = [
        f"{path}.{name}: {problem}"
        for name, old in MODULES[path]["names"].items()
        for problem in breaks(old, module, name)
    ]
    assert not problems, "\n".join(problems)


def test_the_package_can_be_run_and_has_a_version():
    assert importlib.util.find_spec("tensorflow_ext.__main__")
    assert isinstance(named("tensorflow_ext.__version__"), str)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command or "tensorflow-ext")
def test_a_command_keeps_its_arguments(command):
    old, new = COMMANDS[command], surface.command_line(named("tensorflow_ext.cli.main"))[command]
    count = len(old["positionals"])
    assert new["positionals"][:count] == old["positionals"]
    assert {flag: new["flags"].get(flag) for flag in old["flags"]} == old["flags"]
    added = [form for flag, form in new["flags"].items() if flag not in old["flags"]]
    assert not any(form["required"] for form in added + new["positionals"][count:])


@pytest.mark.parametrize(
    ("new", "is_compatible"),
    [
        (lambda a, b=1, *, c="float32": 0, True),
        (lambda a=0, b=1, d=2, *, e=3, c=np.float32: 0, True),
        (lambda a, b=1, c=tf.float32: 0, True),
        (lambda a, d=2, b=1, *, c=tf.float32: 0, False),
        (lambda a, *, b=1, c=tf.float32: 0, False),
        (lambda a, b=2, *, c=tf.float32: 0, False),
        (lambda a, b, *, c=tf.float32: 0, False),
        (lambda x, b=1, *, c=tf.float32: 0, False),
        (lambda a, b=1, *, c=tf.float64: 0, False),
        (lambda a, b=1, *, d, c=tf.float32: 0, False),
    ],
)
def test_a_signature_may_grow_but_not_change(new, is_compatible):
    old = surface.parameters(lambda a, b=1, *, c=tf.float32: 0)
    assert any(surface.signature_breaks(old, surface.parameters(new))) != is_compatible
