// Runs the text parsers, and describes what comes out.

#ifndef KERNELS_CORE_TEXT_INPUT_TEXT_TESTING_H_
#define KERNELS_CORE_TEXT_INPUT_TEXT_TESTING_H_

#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/batch/sink_testing.h"
#include "kernels/core/engine/batcher.h"
#include "kernels/core/testing/memory_files.h"
#include "kernels/core/text/input/text_source.h"
#include "kernels/core/text/rows/batch_writer.h"
#include "kernels/core/text/rows/string_batch.h"

namespace tfext::text {

inline Status ParseInto(const std::vector<std::string_view>& rows, const NewLineParser& new_parser,
                        const std::vector<batch::OutputSpec>& outputs, batch::TestSink* tensors) {
  return ParseStrings(rows, new_parser, outputs, {}, {}, tensors);
}

// The tensors of one row, or the message.
inline std::string Outcome(std::string_view row, const NewLineParser& new_parser,
                           const std::vector<batch::OutputSpec>& outputs) {
  batch::TestSink tensors;
  const Status status = ParseInto({row}, new_parser, outputs, &tensors);
  return status.ok() ? tensors.Described() : status.message();
}

// One pass over a file.
class TextPass {
 public:
  TextPass(const std::string& content, std::unique_ptr<TextFormat> format,
           const TextSourceOptions& options, int64_t batch_size = 1, Workers workers = {})
      : files_(content),
        source_({&files_,
                 &paths_,
                 {},
                 false,
                 &reporter_,
                 &faults_,
                 nullptr,
                 std::move(workers),
                 nullptr},
                options, std::move(format)),
        batcher_(&source_, &faults_, {batch_size}) {}

  TextSource& source() { return source_; }
  engine::Batcher& batcher() { return batcher_; }

  // The next batches' tensors and the messages between them.
  std::vector<std::string> Results(size_t most = SIZE_MAX) {
    std::vector<std::string> results;
    Status error;
    for (Step step{}; results.size() < most && (step = batcher_.Next(&error)) != Step::kEnd;) {
      batch::TestSink tensors;
      if (step == Step::kItem) {
        error = source_.Emit(&tensors);
      }
      results.push_back(error.ok() ? tensors.Described() : error.message());
    }
    return results;
  }

 private:
  MemoryFiles files_;
  std::vector<std::string> paths_ = {"t"};
  Reporter reporter_;
  engine::FaultPolicy faults_{&reporter_, false};
  TextSource source_;
  engine::Batcher batcher_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_TEXT_TESTING_H_
