"""Reading text files in tests."""

import tensorflow as tf

import tensorflow_ext as tfe
from sides import read_on_both_sides


def rows_of(value):
    """Returns a batched output as a list of rows. A sparse row is a list of (id, value)."""
    if isinstance(value, tuple):
        return [list(zip(*row, strict=True)) for row in zip(*map(rows_of, value), strict=True)]
    if isinstance(value, tf.RaggedTensor):
        return value.to_list()
    if not isinstance(value, tf.SparseTensor):
        return value.numpy().tolist()
    rows = [[] for _ in range(int(value.dense_shape[0]))]
    for (row, column), entry in zip(value.indices.numpy(), value.values.numpy(), strict=True):
        rows[row].append((int(column), entry.item()))
    return rows


def joined(batches):
    """Returns the rows of all batches, by output."""
    outputs = {}
    for batch in batches:
        for name, value in batch.items():
            outputs.setdefault(name, []).extend(rows_of(value))
    return outputs


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_table(folder, content, columns, batch_size=2, **options):
    path = saved(folder / "t.csv", content)
    return joined(tfe.TableDataset(path, columns, batch_size, **options))


def read_on_both(folder, content, columns, **options):
    """Returns a table's rows by output and the warnings, which are the same on both sides."""
    path = saved(folder / "t.csv", content)
    _, report = read_on_both_sides("TableDataset", path, columns, 2, **options)
    return joined(tfe.TableDataset(path, columns, 2, **options)), list(report.messages)
