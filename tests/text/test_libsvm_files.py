"""libsvm files as LightGBM, XGBoost and the extreme classification benchmarks have them."""

import gzip
import io

import pytest
from sklearn.datasets import load_svmlight_file

import tensorflow_ext as tfe
from sides import read_on_both_sides
from text_builders import rows_of, saved

CLEAN = "3,7,9 0:0.5 6:2\n4,8 1:0.5 7:3\n5 2:0.5 8:4\n1,2\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", " ,\t"),
        CLEAN.replace(",", " ,"),
        "4 12 10\n" + CLEAN,
        "\ufeff4 12\r\n" + CLEAN,
    ],
)
def test_spaced_labels_and_a_line_of_counts(tmp_path, content):
    features, labels = load_svmlight_file(
        io.BytesIO(CLEAN.encode()), n_features=12, multilabel=True, zero_based=True
    )
    arguments = saved(tmp_path / "t", content), 12, 64
    (batch,), report = read_on_both_sides("LibsvmDataset", *arguments, multilabel=True)
    assert (batch["features"] != features).nnz == 0
    found = next(iter(tfe.LibsvmDataset(*arguments, multilabel=True)))["label"]
    assert rows_of(found) == [list(row) for row in labels]
    assert not report.messages


def test_counts_above_single_labels_are_warned_of(tmp_path):
    path = saved(tmp_path / "t", "1 12 2\n1 3:4\n")
    (batch,), report = read_on_both_sides("LibsvmDataset", path, 12, 64)
    assert batch["label"].tolist() == [1]
    assert '"1 12 2", is taken for counts' in report.messages[0]


@pytest.mark.parametrize(
    ("line", "text"), [("4 12 10", "must be its file's first"), ("3, 7:1", 'label "" is not')]
)
def test_what_is_ambiguous_is_an_error(tmp_path, line, text):
    with pytest.raises(tfe.DataError, match=text):
        list(tfe.numpy.LibsvmDataset(saved(tmp_path / "t", CLEAN + line), 12, multilabel=True))


@pytest.mark.parametrize("data", ["rank.train", "rank.train.gz"])
@pytest.mark.parametrize("pattern", ["rank.train*", "."])
def test_groups_and_weights_beside_the_data_are_no_rows(tmp_path, data, pattern):
    rows = b"1 0:1\n0 1:1\n"
    saved(tmp_path / data, gzip.compress(rows) if data.endswith("gz") else rows)
    for ending in ("query", "weight", "init", "group"):
        saved(tmp_path / f"rank.train.{ending}", "2\n")
    (batch,), report = read_on_both_sides("LibsvmDataset", tmp_path / pattern, 2, 64)
    assert batch["label"].tolist() == [1, 0]
    (warning,) = report.messages
    assert "rank.train.group and 3 more: left out" in warning
    table = tfe.numpy.TableDataset(tmp_path / pattern, {"t": tfe.columns.Text(0)}, delimiter=" ")
    assert len(list(table)) == 2


def test_data_that_is_merely_named_like_groups_is_read(tmp_path):
    saved(tmp_path / "clicks.query", "1 0:1\n")
    assert len(list(tfe.numpy.LibsvmDataset(tmp_path, 2))) == 1
