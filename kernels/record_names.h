#ifndef KERNELS_RECORD_NAMES_H_
#define KERNELS_RECORD_NAMES_H_

#include <string>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/record/record_table.h"

namespace tfext {

// Resolves names that are known only at run time, as inside `interleave`, and appends the files
// to `*resolved`. A directory with a manifest stands for the parts that it lists. This is the part
// of tensorflow_ext/record_files.py that cannot wait for Python.
Status ResolveRecordNames(const std::vector<std::string>& names, RecordFiles* resolved);

}  // namespace tfext

#endif  // KERNELS_RECORD_NAMES_H_
