#include "ops/file_dataset_op.h"

// One output for each field; in a batch, "bytes" has a second one for its row splits.
TFEXT_REGISTER_FILE_DATASET("TfExt>PcapDataset").Attr("fields: list(string) >= 1");
