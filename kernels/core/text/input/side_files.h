#ifndef KERNELS_CORE_TEXT_INPUT_SIDE_FILES_H_
#define KERNELS_CORE_TEXT_INPUT_SIDE_FILES_H_

#include <string>
#include <vector>

#include "kernels/core/base/reporter.h"

namespace tfext::text {

// LightGBM and XGBoost keep group sizes and weights beside their data, as in `rank.train.query`.
// A line of such a file looks like a row with a label and no features. This removes those whose
// data is among `paths`, and warns of them.
void LeaveOutSideFiles(std::vector<std::string>* paths, Reporter* reporter);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_SIDE_FILES_H_
