"""Checkpoints, records and pickles that release 6c2a347 wrote still give what they gave."""

import pickle

import pytest
import tensorflow as tf

import release_cases as cases
import tensorflow_ext as tfe
from release_values import RELEASE, copy_of_data, plain, stored

CHECKPOINTS = stored("checkpoints")
CONTENT = stored("content")


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    folder = copy_of_data(tmp_path)
    monkeypatch.chdir(folder)
    return folder


def unpickled(name):
    return pickle.loads((RELEASE / "pickles" / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint_resumes_with_the_remaining_elements(name):
    expected, dataset = CHECKPOINTS[name], cases.CHECKPOINTS[name]()
    iterator = iter(dataset)
    prefix = RELEASE / "checkpoints" / name
    tf.train.Checkpoint(iterator=iterator).read(str(prefix)).assert_consumed()
    assert plain(iterator) == expected["remaining"]
    if "next_iteration_starts" in expected:
        assert plain(next(iter(dataset))) == expected["next_iteration_starts"]


@pytest.mark.parametrize("folder", ["records", "records_gzip"])
def test_records_are_read_by_their_manifest(folder):
    dataset = tfe.RecordDataset(folder, 11)
    assert (dataset.num_records, len(dataset)) == (11, 1)
    assert plain(dataset) == CONTENT["records"]
    schema = tfe.infer_schema(folder)
    found = {key: [list(f.shape), f.dtype.name, f.encoding] for key, f in schema.items()}
    assert found == CONTENT["schema"]


def test_indexes_are_used_as_they_are(data):
    def files():
        return {path.name: path.read_bytes() for path in (data / "records").iterdir()}

    before = files()
    parts = sorted((data / "records").glob("*.tfrecord"))
    assert {tfe.summarize(part)["index"] for part in parts} == {"fresh"}
    assert plain(tfe.RecordDataset("records").gather([10, 0, 5, 5])) == CONTENT["gathered"]
    assert files() == before


def test_the_index_of_a_foreign_file_gives_its_length():
    assert tfe.summarize("steps.tfrecord")["index"] == "fresh"
    assert tfe.RecordDataset("steps.tfrecord").num_records == 5


def test_pickled_fields_read_records():
    fields = unpickled("fields")
    assert fields == cases.fields()
    assert plain(tfe.RecordDataset("records", 11, schema=fields)) == CONTENT["fields"]


def test_pickled_columns_read_a_table():
    columns = unpickled("columns")
    assert repr(columns) == repr(cases.dense_columns() | cases.list_columns())
    assert plain(tfe.TableDataset("a.csv", columns, 8)) == CONTENT["columns"]
