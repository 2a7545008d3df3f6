"""One table of labelled rows in groups, in each format that is read in blocks."""

import gzip

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import tensorflow_ext as tfe

COLUMNS = {name: tfe.columns.Number(name, "int64") for name in ("id", "qid", "click")}
FORMATS = ["csv", "gzip", "libsvm", "parquet", "arrow"]


class SortedTable:
    """Rows with the ids 0, 1, ..., whose first half has no clicks, in groups of 1 to 400."""

    def __init__(self, folder, format, rows=6000, files=3):
        self.format, self.folder, self.rows = format, folder / format, rows
        self.folder.mkdir()
        random = np.random.default_rng(0)
        starts = random.random(rows) < 0.15
        starts[100:500] = False
        parts = np.array_split(np.arange(rows), files)
        starts[[part[0] for part in parts]] = True
        self.qids = np.cumsum(starts)
        for number, ids in enumerate(parts):
            self._write(self.folder / f"part{number:02}", ids, self.qids[ids], ids * 2 // rows)

    def _write(self, path, ids, qids, clicks):
        rows = list(zip(ids, qids, clicks, strict=True))
        if self.format == "libsvm":
            path.write_text("".join(f"{i}:{click} qid:{qid} {i % 7}:1\n" for i, qid, click in rows))
        elif self.format == "parquet":
            pq.write_table(pa.table([ids, qids, clicks], list(COLUMNS)), path, row_group_size=150)
        elif self.format == "arrow":
            table = pa.table([ids, qids, clicks], list(COLUMNS))
            with pa.ipc.new_file(path, table.schema) as writer:
                writer.write_table(table, 150)
        else:
            text = "id,qid,click\n" + "".join(f"{i},{qid},{click}\n" for i, qid, click in rows)
            path.write_bytes(
                gzip.compress(text.encode()) if self.format == "gzip" else text.encode()
            )

    def arguments(self, batch_size):
        if self.format == "libsvm":
            return "LibsvmDataset", self.folder, 7, batch_size
        return "TableDataset", self.folder, COLUMNS, batch_size

    def open(self, batch_size=64, side=tfe.numpy, **options):
        name, *arguments = self.arguments(batch_size)
        return getattr(side, name)(*arguments, **options)

    def ids_of(self, batch):
        return np.asarray(batch["label" if self.format == "libsvm" else "id"], int).tolist()

    def ids(self, batches):
        return [i for batch in batches for i in self.ids_of(batch)]

    def read(self, batch_size=64, **options):
        return self.ids(self.open(batch_size, **options))
