import re
import runpy
import subprocess
import sys

import keras
import numpy as np
import pandas as pd

import tensorflow_ext as tfe
from helpers import ROOT

EXAMPLE = ROOT / "examples" / "click_model.py"


def test_a_fresh_process_serves_raw_lines_with_the_same_predictions(tmp_path, capsys):
    example, logs = runpy.run_path(str(EXAMPLE)), tmp_path / "logs"
    logs.mkdir()
    example["write_logs"](logs)
    keras.utils.set_random_seed(0)
    model, features = example["train"](logs, tmp_path / "model", 2)
    assert float(re.search(r"held out: ([\d.]+)", capsys.readouterr().out)[1]) > 0.9

    day = logs / "day3.parquet"
    expected = model.predict_on_batch(next(iter(tfe.TableDataset(day, features, 10**6))))
    lines = pd.read_parquet(day).to_csv(columns=list(example["HEADER"]), header=False, index=False)
    command = [sys.executable, EXAMPLE, "serve", tmp_path / "model"]
    served = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True)
    np.testing.assert_allclose(np.array(served.stdout.split(), float), expected, atol=1e-6)
    assert expected.std() > 0.2
