"""Describes signatures and the command line, and lists the changes that would break a caller."""

import argparse
import contextlib
import dataclasses
import enum
import inspect
from collections.abc import Mapping
from unittest import mock

import numpy as np
import tensorflow as tf

POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
VARIADIC = ("VAR_POSITIONAL", "VAR_KEYWORD")


def literal(value):
    """Returns a default or a constant as text, which is the same for all spellings of a dtype."""
    if isinstance(value, tf.DType | np.dtype) or (
        isinstance(value, type) and issubclass(value, np.generic)
    ):
        return repr(tf.as_dtype(value).name)
    if isinstance(value, enum.Enum):
        return literal(value.value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, Mapping):
        return f"{{{', '.join(sorted(f'{literal(k)}: {literal(v)}' for k, v in value.items()))}}}"
    if isinstance(value, float) and value.is_integer():
        return repr(int(value))
    if isinstance(value, str | bytes | int | float | None):
        return repr(value)
    return getattr(value, "__name__", "an object")


def parameters(function):
    """Returns `[name, kind]` for each parameter, and then its default if it has one."""
    return [
        [
            each.name,
            each.kind.name,
            *([] if each.default is each.empty else [literal(each.default)]),
        ]
        for each in inspect.signature(function).parameters.values()
    ]


def method_parameters(cls, name):
    """Returns what a caller passes, so without `self`."""
    found = parameters(getattr(cls, name))
    return found[1:] if inspect.isfunction(inspect.getattr_static(cls, name)) else found


def field_names(cls):
    return [each.name for each in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []


def signature_breaks(old, new):
    """Yields a sentence for each way in which a call that fits `old` may now fail or differ."""
    places = {name: place for place, (name, *_) in enumerate(new)}
    old_kinds, new_kinds = ({kind for _, kind, *_ in each} for each in (old, new))
    for place, (name, kind, *default) in enumerate(old):
        if kind in VARIADIC:
            if kind not in new_kinds:
                yield f"the variadic {name} is gone"
        elif name not in places:
            yield f"{name} is gone"
        else:
            _, new_kind, *new_default = new[places[name]]
            if new_kind not in (kind, "POSITIONAL_OR_KEYWORD"):
                yield f"{name} was {kind} and is {new_kind}"
            elif kind in POSITIONAL and places[name] != place:
                yield f"{name} has moved from position {place} to {places[name]}"
            if default and new_default != default:
                yield f"the default of {name} was {default} and is {new_default}"
    known = {name for name, *_ in old}
    for name, kind, *default in new:
        if name in known or kind in VARIADIC:
            continue
        if not default:
            yield f"the new {name} has no default"
        elif kind in POSITIONAL and "VAR_POSITIONAL" in old_kinds:
            yield f"the new {name} takes one of the variadic arguments"


def command_line(main):
    """Returns the arguments of each subcommand, and under "" those of the command itself."""
    with (
        mock.patch.object(
            argparse.ArgumentParser, "parse_known_args", autospec=True, side_effect=SystemExit
        ) as parse,
        contextlib.suppress(SystemExit),
    ):
        main(["--help"])
    return dict(_commands("", parse.call_args.args[0]))


def _commands(name, parser):
    flags, positionals = {}, []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, subparser in action.choices.items():
                yield from _commands(f"{name} {command}".strip(), subparser)
            continue
        form = {"nargs": action.nargs, "default": literal(action.default)}
        form["required"] = action.required
        flags |= dict.fromkeys(action.option_strings, form)
        if not action.option_strings:
            positionals.append(form)
    yield name, {"flags": flags, "positionals": positionals}
