#ifndef KERNELS_CORE_ENGINE_DATASET_H_
#define KERNELS_CORE_ENGINE_DATASET_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/options.h"
#include "kernels/core/batch/batch_sink.h"
#include "kernels/core/engine/settings.h"
#include "kernels/core/engine/source.h"

namespace tfext::engine {

// A format together with its checked options, and after Open() its files. It is what all passes
// over a dataset share, and is safe for concurrent use once it is open.
//
// A subclass declares its options by reading them in its constructor, and has one row in
// kernels/core/sources/registry.cc.
class Dataset {
 public:
  static constexpr int64_t kEndless = -1;

  // `name` is the public class's. It is part of what checkpoints recognise.
  Dataset(std::string_view name, Options& options) : name_(name), settings_(options) {}
  virtual ~Dataset() = default;

  // What a batch holds, or with `single` a row on its own.
  virtual std::vector<batch::OutputSpec> Outputs(bool single) const = 0;

  // Replaces paths, patterns and directories by the files that they stand for.
  virtual Status Resolve(const io::FileSystem& files, Reporter* reporter,
                         std::vector<std::string>* names) = 0;

  // Says which files to read. `files` and `reporter` must outlive the dataset. `identity` is the
  // same for the copies that a graph makes of one dataset, and differs between datasets.
  Status Open(const io::FileSystem& files, std::vector<std::string> paths, Reporter* reporter,
              std::string identity);

  virtual std::unique_ptr<Source> NewSource(const SourceContext& context) const = 0;

  // A live stream has no checkpoints, and a wait for it can last for ever.
  virtual bool reads_stream() const { return false; }

  // The number of batches in a pass, or kEndless, if that is known without reading.
  std::optional<int64_t> Length() const;
  Status CountSplits(int64_t* count) const;

  // A checksum of all that decides the order of rows. A checkpoint fits only a dataset with the
  // same one. Files count without their directory, so that data can move.
  uint32_t OrderChecksum() const;

  // Adds the rows at these positions of the files to the sink, if the format can seek.
  virtual Status Gather(const std::vector<int64_t>& positions, bool single, const Workers& workers,
                        batch::BatchSink* sink) const;

  // Adds rows that are given as strings to the sink, if the format has such rows. It needs no
  // files.
  virtual Status Parse(const std::vector<std::string_view>& rows, bool single,
                       const Workers& workers, batch::BatchSink* sink) const;

  const Settings& settings() const { return settings_; }
  const std::vector<std::string>& paths() const { return paths_; }
  Reporter* reporter() const { return reporter_; }
  // The parts of a source's context that all passes share.
  SourceContext Context() const;

 protected:
  // Is called at the end of Open().
  virtual Status Opened() { return {}; }

  // The rows of an epoch, in all shards together, if that is known without reading.
  virtual std::optional<int64_t> CountRows() const { return std::nullopt; }

  // The format's own options that decide the order of rows. Released checkpoints depend on this
  // text, so a new option adds to it only when it is not at its default.
  virtual std::string OrderDescription() const { return {}; }

  const io::FileSystem& files() const { return *files_; }
  const std::string& identity() const { return identity_; }

 private:
  std::string name_;
  Settings settings_;
  const io::FileSystem* files_ = nullptr;
  std::vector<std::string> paths_;
  Reporter* reporter_ = nullptr;
  std::string identity_;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_DATASET_H_
