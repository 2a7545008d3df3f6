"""The datasets of the stored checkpoints and pickles. They name files in the working directory.

What is stored was made with exactly these arguments, so they must not change.
"""

import tensorflow as tf

import tensorflow_ext as tfe

CAPTURES = ["a.pcap", "b.pcapng.gz"]
DAMAGED_CAPTURES = ["cut.pcap", "b.pcapng.gz"]
TABLES = ["a.csv", "b.csv.gz"]
LIBSVM = ["a.svm", "b.svm.gz"]


def fields():
    return {
        "i": tfe.Field([], "int64"),
        "renamed": tfe.Field([None, 2], tf.float32, "tensor", key="wave", sequence=False),
        "absent": tfe.Field([2], "int16", "list", default=7),
        "name": tfe.Field([], tf.string),
    }


def dense_columns():
    return {
        "number": tfe.columns.Number("i", tf.int64),
        "stacked": tfe.columns.Number(["x", 0], default=-1.5),
        "text": tfe.columns.Text("name"),
        "hex": tfe.columns.Hex("hex", default=-1),
        "hashed": tfe.columns.Hashed("name", 1000),
        "ids_dense": tfe.columns.Ids("ids", 6, layout="dense", dtype=tf.int32),
        "pairs_dense": tfe.columns.KeyValues("pairs", 6, layout="dense", duplicates="sum"),
    }


def list_columns():
    return {
        "ids_sparse": tfe.columns.Ids("ids", 6, duplicates="last"),
        "ids_ragged": tfe.columns.Ids("ids", None, layout="ragged"),
        "pairs_sparse": tfe.columns.KeyValues("pairs", None, dtype=tf.float64),
        "pairs_ragged": tfe.columns.KeyValues("pairs", 6, layout="ragged"),
        "keys": tfe.columns.Keys("pairs", key="hash", num_buckets=97),
    }


def packets(batch_size, last, files=CAPTURES, **options):
    return tfe.PcapDataset(files, batch_size, fields=["timestamp_ns", "src_port", last], **options)


def flows(batch_size, files=CAPTURES, **options):
    names = ["src_port", "end_reason", "bidirectional_packets", "src2dst_stddev_ps"]
    names += ["splt_piat_ms", "first_bytes"] if "first_bytes" in options else []
    return tfe.FlowDataset(files, batch_size, fields=names, **options)


def calls(batch_size, last, files=CAPTURES, **options):
    return tfe.RtpAudioDataset(files, batch_size, fields=["ssrc", "start_ns", last], **options)


def records(batch_size, last, folder="records", **options):
    return tfe.RecordDataset(folder, batch_size, keys=["i", last], **options)


def piped(dataset, symbolic=False):
    """Behind a transformation, a source is a part of the graph and not its own iterator."""
    options = tf.data.Options()
    # Otherwise what is stored depends on the number of cores.
    options.autotune.enabled = False
    options.experimental_optimization.inject_prefetch = False
    options.experimental_optimization.map_parallelization = False
    options.experimental_symbolic_checkpoint = symbolic
    return dataset.take(1000).with_options(options)


MASKS = ["mac", "ip", "ports", "checksums", "sequence"]
FORMATS = {96: "L16/8000", 101: "telephone-event/8000"}
SKIP = {"on_error": "skip"}
SHUFFLE = {"shuffle": True, "seed": -7, "epochs": 3, "first_epoch": 2}

CHECKPOINTS = {
    "packets_default": lambda: tfe.PcapDataset(CAPTURES, shard=(2, 5)),
    "packets_dense_batched": lambda: packets(4, "file_index", DAMAGED_CAPTURES, **SKIP),
    "packets_bytes_single": lambda: packets(None, "bytes", shard=(1, 4), tunnels="inner"),
    "packets_ragged_batched": lambda: packets(3, "bytes", shard=(1, 3), drop_remainder=True),
    "packets_ragged_piped": lambda: piped(packets(2, "bytes", shard=(0, 4))),
    "flows_default": lambda: flows(None),
    "flows_masked_single": lambda: flows(
        None, first_packets=2, first_bytes=40, start="link", mask=MASKS, idle_timeout=0.02
    ),
    "flows_per_file_batched": lambda: flows(
        2,
        DAMAGED_CAPTURES,
        first_packets=3,
        first_bytes=8,
        start="transport",
        mask=["ports"],
        per_file=True,
        tunnels="outer",
        idle_timeout=None,
        active_timeout=0.03,
        max_flows=4,
        **SKIP,
    ),
    "flows_sharded_piped": lambda: piped(flows(2, shard=(1, 2), active_timeout=0.01), True),
    "calls_default": lambda: calls(None, "audio"),
    "calls_dense_batched": lambda: calls(2, "dtmf", chunk_ms=4, per_file=True, tunnels="outer"),
    "calls_chunks_single": lambda: calls(
        None, "received", chunk_ms=3, reorder_ms=2, payload_types=FORMATS, shard=(1, 2)
    ),
    "calls_ragged_batched": lambda: calls(
        3,
        "audio",
        DAMAGED_CAPTURES,
        chunk_ms=4,
        reorder_ms=4,
        max_gap_ms=10,
        idle_timeout=5,
        max_streams=9,
        payload_types=FORMATS,
        per_file=True,
        **SKIP,
    ),
    "calls_ragged_piped": lambda: piped(calls(2, "audio", chunk_ms=5)),
    "table_dense_single": lambda: tfe.TableDataset(TABLES, dense_columns(), shard=(1, 2)),
    "table_dense_batched": lambda: tfe.TableDataset(
        "latin.csv", dense_columns(), 3, encoding="cp1252", label="number", **SKIP
    ),
    "table_lists_single": lambda: tfe.TableDataset(TABLES, list_columns(), shard=(2, 3)),
    "table_lists_batched": lambda: tfe.TableDataset(
        "wide.csv", list_columns() | dense_columns(), 3, encoding="utf-16-le", shard=(0, 2)
    ),
    "table_detected_encoding": lambda: tfe.TableDataset("marked.csv", dense_columns(), 5),
    "table_lists_piped": lambda: piped(tfe.TableDataset(TABLES, list_columns(), 5), True),
    "libsvm_single": lambda: tfe.LibsvmDataset(LIBSVM, 6, shard=(1, 2)),
    "libsvm_batched": lambda: tfe.LibsvmDataset(
        "a.ffm", None, 3, index_base=1, multilabel=True, ffm=True, dtype=tf.float64, **SKIP
    ),
    "libsvm_piped": lambda: piped(tfe.LibsvmDataset(LIBSVM, 6, 4, duplicates="sum")),
    "records_dense_single": lambda: records(None, "name", shard=(1, 2)),
    "records_dense_batched": lambda: records(4, "name", "records_gzip", label="i", epochs=2),
    "records_ragged_single": lambda: records(None, "wave", "records_gzip", **SKIP),
    "records_ragged_batched": lambda: records(2, "wave", shard=(0, 2), drop_remainder=True),
    "records_padded_piped": lambda: piped(records(4, "wave", pad=True)),
    "shuffled_dense_single": lambda: records(None, "name", shard=(1, 3), **SHUFFLE),
    "shuffled_dense_batched": lambda: records(4, "name", shuffle=True, epochs=3, **SKIP),
    "shuffled_ragged_single": lambda: records(None, "wave", shuffle=True, seed=2**40, epochs=2),
    "shuffled_ragged_batched": lambda: records(
        2, "wave", shard=(1, 2), drop_remainder=True, **SHUFFLE
    ),
    "shuffled_ragged_piped": lambda: piped(records(5, "wave", **SHUFFLE), True),
    "sampler_shuffled": lambda: piped(tfe.samplers.shuffled(20, 3, seed=5, first_epoch=1)),
    "sampler_of_records": lambda: piped(tfe.samplers.shuffled(records(None, "name"), 3, seed=5)),
}
