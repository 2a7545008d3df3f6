import importlib
import re
import wave

import numpy as np
import pytest
import tensorflow as tf

from helpers import ROOT


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return importlib.import_module


def test_the_flow_classifier_learns_from_a_folder(example, tmp_path, capsys):
    samples = example("sample_captures")
    for seed, kind in enumerate(samples.TRAFFIC):
        (tmp_path / "in" / kind).mkdir(parents=True)
        samples.write_traffic(
            tmp_path / "in" / kind / "a.pcap", kind, 600, np.random.default_rng(seed)
        )
    example("flow_classifier").main(
        [str(tmp_path / "in"), "--output", str(tmp_path / "matrix.png")]
    )
    picture = tf.io.decode_png((tmp_path / "matrix.png").read_bytes(), 3).numpy()
    # Three of the nine cells are dark blue.
    assert 0.1 < np.mean((picture[..., 0] < 60) & (picture[..., 2] > 90)) < 0.33
    assert float(re.search(r"held-out flows: ([\d.]+)%", capsys.readouterr().out)[1]) > 85


def test_a_call_becomes_a_wav_file_and_a_spectrogram(example, tmp_path, capsys):
    example("call_to_wav").main(["--output", str(tmp_path)])
    assert "4.0 s, 2.0% not received, keys: 42" in capsys.readouterr().out
    with wave.open(str(tmp_path / "stream-0-00c0ffee.wav")) as file:
        assert (file.getframerate(), file.getnframes()) == (8000, 32000)
    picture = tf.io.decode_png((tmp_path / "stream-0-00c0ffee.png").read_bytes()).numpy()
    hertz = (256 - np.argmax(picture[:, 250, 1])) * 8000 / 512
    assert hertz == pytest.approx(300 + 700 * 2.03, abs=40)


def test_the_speech_model_learns_who_is_speaking(example, tmp_path, capsys):
    example("speech_model").main(["--plot", str(tmp_path / "call.png")])
    assert float(re.search(r"frames: ([\d.]+)%", capsys.readouterr().out)[1]) > 90
    assert tf.io.decode_png((tmp_path / "call.png").read_bytes()).shape[:2] == (500, 900)


def test_the_image_model_sees_the_square_move(example, capsys):
    example("video_frames").main([])
    lines = re.findall(r"at ([\d.]+) s: distance ([\d.]+)", capsys.readouterr().out)
    times, distances = np.array(lines, float).T
    assert times.tolist() == [i / 2 for i in range(8)]
    assert 0 == distances[0] < distances[1] < distances[2]
