#ifndef KERNELS_CORE_TEXT_ROWS_STRING_BATCH_H_
#define KERNELS_CORE_TEXT_ROWS_STRING_BATCH_H_

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/base/status.h"
#include "kernels/core/text/rows/batch_writer.h"

namespace tfext::text {

using NewLineParser = std::function<std::unique_ptr<LineParser>()>;

// Parses the strings that an op was given, and adds the outputs to the sink.
Status ParseStrings(const std::vector<std::string_view>& rows, const NewLineParser& new_parser,
                    const std::vector<batch::OutputSpec>& outputs, const WriteOptions& options,
                    const Workers& workers, batch::BatchSink* sink);

// Fills a new block with `count` rows from the `first` on. Several threads call it at once.
using ParseBlock = std::function<Status(size_t first, size_t count, Block* block)>;

// The same for a parser that takes many rows at a time.
Status ParseStringsInBlocks(const std::vector<std::string_view>& rows, const ParseBlock& parse,
                            const std::vector<batch::OutputSpec>& outputs,
                            const WriteOptions& options, const Workers& workers,
                            batch::BatchSink* sink);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_ROWS_STRING_BATCH_H_
