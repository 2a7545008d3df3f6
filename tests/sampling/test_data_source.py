import keras
import numpy as np
import pytest
import tensorflow as tf

import tensorflow_ext as tfe

RANDOM = np.random.default_rng(0)
# More rows than one batch of fitting, and a short last batch.
X, Y = RANDOM.normal(5, 3, (600, 3)).astype("f4"), RANDOM.normal(-2, 4, 600).astype("f4")
OTHER = (X[:7] + 100, Y[:7] + 100)


def standardized(values, by):
    return (values - by.mean(0)) / by.std(0)


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("kind", ["arrays", "dataset", "batches"])
def test_preprocessing_is_fitted_on_train_and_applied_to_all(kind):
    def split(arrays):
        dataset = tf.data.Dataset.from_tensor_slices(arrays)
        return {"arrays": arrays, "dataset": dataset, "batches": dataset.batch(64)}[kind]

    source = tfe.DataSource(
        *map(split, [(X, Y), OTHER, OTHER]),
        input_preprocess=keras.layers.Normalization(),
        target_preprocess=keras.layers.Normalization(axis=None),
        batched=kind == "batches",
    )
    close(source.get(), standardized(X, X))
    for name in ("valid", "test"):
        close(source.get(name, "input"), standardized(OTHER[0], X))
        close(source.get(name, "target"), standardized(OTHER[1], Y))
    batch = [None] if kind == "batches" else []
    assert [spec.shape for spec in source.test.element_spec] == [[*batch, 3], batch]
    assert len(source.train) == (10 if batch else 600)


def test_each_step_of_a_list_is_fitted_on_what_the_steps_before_it_give():
    steps = [tf.square, keras.layers.Normalization(), keras.layers.Rescaling(2.0)]
    source = tfe.DataSource((X, Y), OTHER, input_preprocess=steps)
    close(source.get("valid"), 2 * standardized(OTHER[0] ** 2, X**2))
    close(source.valid.gather(3)[0], source.get("valid")[3])
    close(source.get("valid", "target"), OTHER[1])


def test_adapt_gets_a_stream_of_batches_of_train_alone():
    class Maximum:
        def adapt(self, batches):
            self.sizes = [len(batch) for batch in batches]
            self.value = max(np.max(batch) for batch in batches)

        def __call__(self, batch):
            return batch / self.value

    step = Maximum()
    source = tfe.DataSource((X, Y), test=OTHER, input_preprocess=step)
    assert sum(step.sizes) == 600 > max(step.sizes)
    close(source.get("test"), OTHER[0] / X.max())


def test_nested_inputs_and_weights():
    train = ({"word": ["b", "a", "b"], "pair": ([1.0, 2.0, 3.0], [4, 5, 6])}, [0, 1, 0], [1, 2, 3])
    test = ({"word": ["a", "new"], "pair": ([2.0, 0.0], [7, 8])}, [1, 1], [4, 5])
    steps = {"word": keras.layers.StringLookup(), "pair": (tf.negative, None)}
    source = tfe.DataSource(train, test=test, input_preprocess=steps)
    inputs = tf.nest.map_structure(np.ndarray.tolist, source.get("test"))
    assert inputs == {"word": [2, 0], "pair": ([-2.0, 0.0], [7, 8])}
    assert [int(weight) for _, _, weight in source.test] == [4, 5]


def test_examples_that_vary_in_shape_and_sparse_ones():
    rows = tf.data.Dataset.range(1, 4).map(lambda n: (tf.fill([n, 1], tf.cast(n, "float32")), n))
    source = tfe.DataSource(rows, input_preprocess=keras.layers.Normalization())
    every = np.array([1, 2, 2, 3, 3, 3.0])
    close(np.concatenate([x for x, _ in source.train])[:, 0], standardized(every, every))
    with pytest.raises(ValueError, match="differ in shape"):
        source.get()
    text = tfe.DataSource(["1:2", "0:3"], input_preprocess=lambda x: tfe.trans_csv_kv2sparse(x, 3))
    assert text.get().tolist() == [[0, 2, 0], [3, 0, 0]]
    assert tf.sparse.to_dense(text.train.gather(1)).numpy().tolist() == [3, 0, 0]


def test_records_keep_their_random_access(tmp_path):
    tfe.write_records(tmp_path / "r", ({"x": x, "y": i} for i, x in enumerate(X[:20])))
    records = tfe.RecordDataset(tmp_path / "r", label="y")
    source = tfe.DataSource(records, input_preprocess={"x": keras.layers.Normalization()})
    inputs, targets = source.train.gather([7, 2])
    close(inputs["x"], standardized(X[:20], X[:20])[[7, 2]])
    assert targets.numpy().tolist() == [7, 2]


def test_hold_out_divides_train_and_preprocess_leaves_the_original():
    whole = tfe.DataSource((X, np.arange(600)), classes=["a"])
    source = whole.hold_out(0.25)
    train, valid = source.get("train", "target"), source.get("valid", "target")
    assert (len(valid), sorted([*train, *valid])) == (150, list(range(600)))
    assert valid.tolist() != whole.hold_out(0.25, seed=1).get("valid", "target").tolist()
    scaled = source.preprocess(keras.layers.Normalization())
    close(scaled.get("valid"), standardized(X[valid], X[train]))
    close(source.get("valid"), X[valid])
    assert (whole.valid, scaled.classes) == (None, ["a"])


IMAGES = np.arange(2 * 3 * 4 * 5).reshape(2, 3, 4, 5)


@pytest.mark.parametrize(
    ("stored", "view", "expected"),
    [
        (IMAGES, "bhwc", IMAGES),
        (IMAGES, "bchw", np.einsum("bhwc->bchw", IMAGES)),
        (IMAGES, "chwb", np.einsum("bhwc->chwb", IMAGES)),
        (IMAGES, "bf", IMAGES.reshape(2, 60)),
        (IMAGES[..., 0], "bchw", IMAGES[:, None, :, :, 0]),
        (IMAGES[..., :1], "bwh", np.einsum("bhw->bwh", IMAGES[..., 0])),
        (IMAGES[0], "bcw", np.einsum("bwc->bcw", IMAGES[0])),
        (IMAGES[0, 0], "tb", IMAGES[0, 0].T),
    ],
)
def test_views(stored, view, expected):
    array = tfe.DataSource(stored).get(view=view, dtype=tf.float16)
    np.testing.assert_array_equal(array, expected.astype("f2"), strict=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tfe.DataSource(), "at least one"),
        (lambda: tfe.DataSource((X, Y[1:])), "same number of rows"),
        (lambda: tfe.DataSource([X, Y]), "a tuple or dict of arrays"),
        (lambda: tfe.DataSource({"a": X}).preprocess(keras.layers.Normalization()), "one tensor"),
        (lambda: tfe.DataSource(X).get("test"), "needs a test split"),
        (lambda: tfe.DataSource(X).get("dev"), "split must be one of"),
        (lambda: tfe.DataSource(X).get("train", "target"), "no targets"),
        (lambda: tfe.DataSource(X, target_preprocess=tf.abs), "no targets"),
        (lambda: tfe.DataSource(X).get(view="bhwc"), "does not fit"),
        (lambda: tfe.DataSource(X).get(view="bb"), "once each"),
        (lambda: tfe.DataSource(test=X, input_preprocess=keras.layers.Normalization()), "a train"),
        (lambda: tfe.DataSource(X, input_preprocess=keras.layers.Normalization), "must be a layer"),
        (lambda: tfe.DataSource(X, input_preprocess=(tf.abs, tf.abs)), "go in a list"),
        (lambda: tfe.DataSource({"a": X}, input_preprocess={"b": tf.abs}), "does not fit"),
        (lambda: tfe.DataSource(tf.data.Dataset.range(3).repeat()).get(), "endless"),
        (lambda: tfe.DataSource(tf.data.Dataset.range(0)).get(), "is empty"),
        (lambda: tfe.DataSource(tf.data.Dataset.range(9)).hold_out(0.5), "by position"),
        (lambda: tfe.DataSource(X).hold_out(1), "leaves a split empty"),
        (lambda: tfe.DataSource(X, input_preprocess=tf.abs).hold_out(0.5), "hold out first"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
