"""One of the two processes of test_strategies.py. It trains from every source, in every way."""

import json
import sys
from pathlib import Path

import tensorflow as tf

# It must exist before the first op runs.
STRATEGY = tf.distribute.MultiWorkerMirroredStrategy()

from source_table import KINDS, Source  # noqa: E402

with STRATEGY.scope():
    WEIGHTS = tf.Variable(tf.zeros([64]))


def step(numbers):
    """One step of gradient descent, which adds 1 to the weight of each number, on any worker."""
    with tf.GradientTape() as tape:
        loss = -tf.reduce_sum(tf.one_hot(numbers, WEIGHTS.shape[0]) * WEIGHTS)
    context = tf.distribute.get_replica_context()
    gradient = context.all_reduce("SUM", tape.gradient(loss, WEIGHTS))
    context.merge_call(lambda strategy, each: WEIGHTS.assign_sub(each), [gradient])


@tf.function(input_signature=[tf.TensorSpec([None], tf.int64)])
def train_on(numbers):
    STRATEGY.run(step, [numbers])


def epochs_of(distributed):
    for _ in range(2):
        WEIGHTS.assign(tf.zeros_like(WEIGHTS))
        iterator, seen = iter(distributed), []
        while (batch := iterator.get_next_as_optional()).has_value():
            (own,) = STRATEGY.experimental_local_results(batch.get_value())
            train_on(own)
            seen += own.numpy().tolist()
        yield {"seen": seen, "weights": WEIGHTS.numpy().tolist()}


def ways_to_distribute(source, **options):
    """Of 23 examples, one worker gets more batches, or a larger last one, than the other."""

    def read(**more):
        return source.numbered(source.folder, 11, **options, **more)

    shard = (STRATEGY.cluster_resolver.task_id, 2)
    return {
        "default": STRATEGY.experimental_distribute_dataset(read()),
        "shard": STRATEGY.experimental_distribute_dataset(read(shard=shard)),
        "context": STRATEGY.distribute_datasets_from_function(lambda each: read(shard=each)),
    }


def main(folder, result):
    ways = {
        name: ways_to_distribute(Source(kind, Path(folder, name))) for name, kind in KINDS.items()
    }
    shuffled = Source(KINDS["records"], Path(folder, "shuffled"))
    ways["shuffled"] = ways_to_distribute(shuffled, shuffle=True)
    found = {
        name: {way: list(epochs_of(dataset)) for way, dataset in datasets.items()}
        for name, datasets in ways.items()
    }
    Path(result).write_text(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
