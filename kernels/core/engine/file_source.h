#ifndef KERNELS_CORE_ENGINE_FILE_SOURCE_H_
#define KERNELS_CORE_ENGINE_FILE_SOURCE_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/engine/source.h"
#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"

namespace tfext::engine {

// A source whose splits are files, each read from front to back by a `Reader`, which has
// Open(files, path, progress), Save() and Restore().
template <typename Reader>
class FileSource : public Source {
 public:
  explicit FileSource(SourceContext context) : context_(std::move(context)) {}

  Status CountSplits(int64_t* count) override {
    *count = static_cast<int64_t>(context_.paths->size());
    return {};
  }

  void Begin(const Split& split) override {
    file_index_ = split.index;
    if (split.index == 0) ordinal_ = 0;
    reader_.reset();
    opened_ = false;
  }

  Step Fill(int64_t limit, Fault* fault) final {
    if (!opened_) {
      if (Status status = Open(); !status.ok()) {
        *fault = Fault::OfReading(ExplainUnopened(std::move(status)), path());
        return Step::kFault;
      }
    }
    const Step step = reader_ ? FillFrom(*reader_, limit, fault) : Step::kEnd;
    if (step == Step::kEnd) reader_.reset();
    return step;
  }

  void Save(std::string* state) const override {
    Append(ordinal_, state);
    Append<uint8_t>(reader_ ? 1 : 0, state);
    if (reader_) reader_->Save(state);
  }

  Status Restore(Cursor* state) override {
    ordinal_ = state->Read<int64_t>();
    if (ordinal_ < 0 || ordinal_ > int64_t{1} << 62U) return DataLoss("the checkpoint is damaged");
    opened_ = true;
    if (state->Read<uint8_t>() == 0) return {};
    TFEXT_RETURN_IF_ERROR(Open());
    return reader_ ? reader_->Restore(state) : Status();
  }

 protected:
  virtual Step FillFrom(Reader& reader, int64_t limit, Fault* fault) = 0;
  virtual Status OpenReader(Reader& reader) {
    return reader.Open(*context_.files, path(), context_.progress);
  }
  virtual Status ExplainUnopened(Status status) const { return status; }

  // Elements of this epoch so far, in every shard together.
  int64_t ordinal() const { return ordinal_; }
  bool OwnsNext() const { return context_.shard.Owns(ordinal_); }
  void CountElement(int64_t count = 1) { ordinal_ += count; }

  // For FillFrom() to return: a last fault, after which the file counts as ended.
  Step EndWithFault(Status status, Fault* fault) {
    *fault = Fault::OfReading(std::move(status), path());
    reader_.reset();
    return Step::kFault;
  }

  const SourceContext& context() const { return context_; }
  int64_t file_index() const { return file_index_; }
  const std::string& path() const { return (*context_.paths)[file_index_]; }

 private:
  Status Open() {
    opened_ = true;
    Status status = OpenReader(reader_.emplace());
    if (!status.ok()) reader_.reset();
    return status;
  }

  SourceContext context_;
  int64_t file_index_ = 0;
  int64_t ordinal_ = 0;
  bool opened_ = false;
  std::optional<Reader> reader_;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_FILE_SOURCE_H_
