#ifndef KERNELS_CORE_TEXT_STRING_BATCH_H_
#define KERNELS_CORE_TEXT_STRING_BATCH_H_

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/base/status.h"
#include "kernels/core/text/block.h"

namespace tfext {

using NewLineParser = std::function<std::unique_ptr<LineParser>()>;

// Parses the strings that an op was given into blocks of `columns` columns. On failure, reports
// the first bad row whatever the number of threads.
Status ParseStrings(const std::vector<std::string_view>& rows, size_t columns,
                    const NewLineParser& new_parser, const Workers& workers,
                    std::vector<Segment>* segments);

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_STRING_BATCH_H_
