#ifndef KERNELS_CORE_CAPTURE_CAPTURE_SUMMARY_H_
#define KERNELS_CORE_CAPTURE_CAPTURE_SUMMARY_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/base/file.h"
#include "kernels/core/base/input_stream.h"

namespace tfext {

struct CaptureSummary {
  std::string format = "pcap";
  Compression compression = Compression::kNone;
  uint64_t packets = 0;
  uint64_t captured_bytes = 0;
  uint64_t wire_bytes = 0;
  // Over the packets that have a time.
  std::optional<int64_t> earliest_ns;
  std::optional<int64_t> latest_ns;
  std::map<int32_t, uint64_t> packets_by_link_type;
  std::vector<std::string> damage;
};

// Reads the whole file. Damage is listed, not returned.
Status SummarizeCapture(const FileSystem& files, const std::string& path, Progress progress,
                        CaptureSummary* summary);

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_CAPTURE_SUMMARY_H_
