import collections
import gzip

import numpy as np
import pytest

import tensorflow_ext as tfe
from tensorflow_ext.text import END_ID, START_ID, TextSource

CLEAN = "the café opens\nthe end\n"


def test_the_vocabulary_comes_from_train_alone_by_falling_count():
    source = TextSource(" b a b \n c b a \n", "d d d d a\n", ["c\n", "e\n"])
    assert source.vocabulary == ["", "<unk>", "<S>", "</S>", "b", "a", "c"]
    assert source.counts.tolist() == [0, 0, 0, 2, 3, 2, 1]
    assert source.ids().numpy().tolist() == [4, 5, 4, 3, 6, 4, 5, 3]
    assert source.decode(source.ids("valid")) == "<unk> <unk> <unk> <unk> a </S>"
    assert source.ids("test").numpy().tolist() == source.encode("c\ne").tolist() == [6, 3, 1, 3]


@pytest.mark.parametrize(("options", "kept"), [({"min_count": 9}, None), ({"max_size": 30}, 26)])
def test_rare_words_become_unknown(options, kept, monkeypatch):
    monkeypatch.setattr(tfe.text, "_CHUNK", 100)
    lines = [[f"w{n}" for n in row] for row in np.random.default_rng(0).zipf(1.3, (300, 7))]
    counts = collections.Counter(word for line in lines for word in line)
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    words = ranked[:kept] if kept else [word for word in ranked if counts[word] >= 9]
    source = TextSource("\n".join(map(" ".join, lines)), **options)
    assert source.vocabulary[4:] == words
    expected = [w if w in (*words, "</S>") else "<unk>" for line in lines for w in (*line, "</S>")]
    assert source.decode(source.ids()).split() == expected
    assert source.counts.tolist() == [expected.count(word) for word in source.vocabulary]


def test_markers_in_the_text_are_unknown_words():
    source = TextSource("a </S> <unk> <UNK> <S> b\n")
    assert source.ids().numpy().tolist() == [4, 1, 1, 1, 1, 5, END_ID]


def test_verbatim_words_are_kept_as_written():
    words = ["a\u00a0b", "e\u0301"]
    assert TextSource("\n".join(words), verbatim=True).vocabulary[4:] == words


def test_examples_are_sentences_or_contexts():
    source = TextSource("a a a\nb\n")
    assert [(x.numpy().tolist(), y.numpy().tolist()) for x, y in source.train] == [
        ([START_ID, 4, 4, 4], [4, 4, 4, END_ID]),
        ([START_ID, 5], [5, END_ID]),
    ]
    ((inputs, targets),) = tfe.samplers.sequential(source.train, 2).as_numpy_iterator()
    assert (inputs[1].tolist(), targets[1].tolist()) == ([START_ID, 5, 0, 0], [5, END_ID, 0, 0])
    windows = TextSource("a\nb\n", context_size=2)
    assert windows.get().tolist() == [[0, START_ID], [START_ID, 4], [0, START_ID], [START_ID, 5]]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", " \n\t\n\n").replace(" ", " \t").encode(),
        CLEAN.replace(" ", "\u00a0").replace("é", "e\u0301").encode(),
        CLEAN.rstrip().encode(),
        gzip.compress(CLEAN.encode("utf-16"), mtime=0),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_gives_the_clean_result(tmp_path, content):
    (tmp_path / "text").write_bytes(content)
    source = TextSource(tmp_path / "text")
    assert source.decode(source.ids()) == "the café opens </S> the end </S>"


def test_a_pattern_is_sorted_and_a_file_ends_its_last_sentence(tmp_path):
    (tmp_path / "2.txt").write_text("two")
    (tmp_path / "1.txt").write_text("one")
    source = TextSource(tmp_path / "*.txt")
    assert source.decode(source.ids()) == "one </S> two </S>"


def test_another_encoding_is_named_with_its_line_and_can_be_stated(tmp_path):
    path = tmp_path / "text"
    for encoding, line in (("cp1252", 2), ("utf-16-le", 1)):
        path.write_bytes(f"first\n{CLEAN}".encode(encoding))
        with pytest.raises(tfe.DataError, match=f"text: line {line} is not UTF-8.*encoding="):
            TextSource(path)
        assert "café" in TextSource(path, encoding=encoding).vocabulary


def test_mistakes_are_named(tmp_path):
    (tmp_path / "cut").write_bytes(gzip.compress(CLEAN.encode())[:-5])
    with pytest.raises(tfe.DamagedDataError, match="cut: damaged"):
        TextSource(tmp_path / "cut")
    with pytest.raises(FileNotFoundError, match="end it with a newline"):
        TextSource("some words")
    with pytest.raises(tfe.DataError, match="valid text has no words"):
        TextSource(CLEAN, " \n")
    with pytest.raises(ValueError, match="split must be one of 'train'; got 'test'"):
        TextSource(CLEAN).ids("test")
    with pytest.raises(ValueError, match="an id must be at least 0"):
        TextSource(CLEAN).decode([-1])
