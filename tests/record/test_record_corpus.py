"""Public record files, against stock TensorFlow."""

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe

KINDS = {"bytes_list": tf.string, "float_list": tf.float32, "int64_list": tf.int64}
NAMES = ["tfx_taxi.gz", "tfx_sequence.gz", "tfx_tfjs.gz", "deepconsensus_eval.gz"]
NAMES += ["torchdata_example.tfrecord", "torchdata_sequence_example.tfrecord"]


def stock_reading(records):
    """Returns each key's values as one flat list a record."""
    context, sequences = {}, {}
    for record in map(tf.train.SequenceExample.FromString, records):
        features = [(context, *item) for item in record.context.feature.items()]
        for key, steps in record.feature_lists.feature_list.items():
            features += [(sequences, key, step) for step in steps.feature]
        for section, key, feature in features:
            if kind := feature.WhichOneof("kind"):
                section[key] = tf.io.RaggedFeature(KINDS[kind])
    parsed = tf.io.parse_example(records, context)
    if sequences:
        parsed |= tf.io.parse_sequence_example(records, None, sequences)[1]
    return {key: rows(value) for key, value in parsed.items()}


def rows(batch):
    nested = batch.to_list() if isinstance(batch, tf.RaggedTensor) else batch.numpy().tolist()
    return [np.ravel(np.array(row, object)).tolist() for row in nested]


@pytest.mark.parametrize("name", NAMES)
def test_examples_equal_stock_tensorflow(corpus, name):
    path = corpus / "records" / name
    stock = tf.data.TFRecordDataset(str(path), "GZIP" if name.endswith(".gz") else "")
    records = list(stock.as_numpy_iterator())
    expected = stock_reading(records)
    (opened,) = tfe.RecordDataset(path, len(records))
    for found in (opened, tfe.parse_records(records, tfe.infer_schema(path))):
        assert {key: rows(value) for key, value in found.items()} == expected


def test_a_file_of_other_messages_says_so(corpus):
    with pytest.raises(
        tfe.DataError, match=r"nucleus_fastq\.tfrecord: record 0 .* not a tf\.train\.Example"
    ):
        tfe.RecordDataset(corpus / "records" / "nucleus_fastq.tfrecord")
