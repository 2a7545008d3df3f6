"""Every op, as a function of a batch of strings, with a batch and the result that it must give.

An op that is added to OPS is tested in a SavedModel, in a pipeline and in front of XLA.
"""

from collections.abc import Callable
from dataclasses import dataclass

import tensorflow as tf

import record_builders
import tensorflow_ext as tfe
import traffic_builders


@dataclass
class Op:
    call: Callable
    batch: list
    expected: list

    def dense(self, batch):
        """Calls the op, and returns its result as a dense float32 tensor."""
        result = self.call(batch)
        if isinstance(result, tf.SparseTensor):
            result = tf.sparse.to_dense(result)
        elif isinstance(result, tf.RaggedTensor):
            result = result.to_tensor()
        return tf.cast(result, tf.float32)


IDS, PAIRS = ["2,1", ""], ["2:0.5,0:4", "1:-1"]
PAIRS_AS_MATRIX = [[4, 0, 0.5], [0, -1, 0]]
PACKETS = [traffic_builders.udp(b"\1\2"), traffic_builders.tcp(b"\3")]

OPS = {
    "decode_packets": Op(lambda x: tfe.decode_packets(x)["protocol"], PACKETS, [17, 6]),
    "format_ip": Op(
        lambda x: tf.strings.length(tfe.format_ip(tfe.decode_packets(x)["src_ip"])), PACKETS, [9, 9]
    ),
    "packet_bits": Op(
        lambda x: tfe.packet_bits(x, headers=["udp"], payload=1)[:, -2:], PACKETS, [[0, 1], [1, 1]]
    ),
    "packet_bytes": Op(
        lambda x: tfe.packet_bytes(x, length=2, start="payload")[0], PACKETS, [[1, 2], [3, 0]]
    ),
    "parse_key_values": Op(lambda x: tfe.parse_key_values(x)[1], PAIRS, [[0.5, 4], [-1, 0]]),
    "parse_libsvm": Op(
        lambda x: tfe.parse_libsvm(x, 3)["features"], ["1 2:0.5 0:4", "0 1:-1"], PAIRS_AS_MATRIX
    ),
    "parse_records": Op(
        lambda x: tfe.parse_records(x, {"v": tf.TensorSpec([None], tf.int64)})["v"],
        [record_builders.example(v=[1, 2]), record_builders.example(v=[3])],
        [[1, 2], [3, 0]],
    ),
    "parse_rows": Op(
        lambda x: tfe.parse_rows(x, {"v": tfe.columns.Number([1, 0])})["v"], ["1,2"], [[2, 1]]
    ),
    "trans_csv_id2dense": Op(lambda x: tfe.trans_csv_id2dense(x, 3), IDS, [[0, 1, 1], [0, 0, 0]]),
    "trans_csv_id2sparse": Op(lambda x: tfe.trans_csv_id2sparse(x, 3), IDS, [[0, 1, 2], [0, 0, 0]]),
    "trans_csv_kv2dense": Op(lambda x: tfe.trans_csv_kv2dense(x, 3), PAIRS, PAIRS_AS_MATRIX),
    "trans_csv_kv2sparse": Op(lambda x: tfe.trans_csv_kv2sparse(x, 3), PAIRS, PAIRS_AS_MATRIX),
    "trans_csv_to_dense": Op(lambda x: tfe.trans_csv_to_dense(x, 3), IDS, [[2, 1, 0], [0, 0, 0]]),
}
