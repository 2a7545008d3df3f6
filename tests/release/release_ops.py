"""Describes a registered op by all that a saved graph depends on."""

import tensorflow as tf

import tensorflow_ext as tfe


def _argument(argument):
    form = argument.type_attr or argument.type_list_attr or tf.as_dtype(argument.type).name
    return f"{argument.name}: {argument.number_attr and argument.number_attr + ' * '}{form}"


def _attribute(attribute):
    found = {"type": attribute.type}
    if attribute.HasField("default_value"):
        found["default"] = " ".join(str(attribute.default_value).split())
    if attribute.has_minimum:
        found["minimum"] = attribute.minimum
    if attribute.HasField("allowed_values"):
        allowed = attribute.allowed_values.list
        found["allowed"] = [text.decode() for text in allowed.s]
        found["allowed"] += [tf.as_dtype(number).name for number in allowed.type]
    return found


def described(name):
    tfe.load_ops()
    op = tf.Graph().op_def_for_type(name)
    return {
        "inputs": [_argument(each) for each in op.input_arg],
        "outputs": [_argument(each) for each in op.output_arg],
        "stateful": op.is_stateful,
        "attrs": {each.name: _attribute(each) for each in op.attr},
    }
