#ifndef KERNELS_CORE_CAPTURE_CONTAINER_CAPTURE_SUMMARY_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_CAPTURE_SUMMARY_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"

namespace tfext::capture {

struct CaptureSummary {
  std::string format = "pcap";
  io::Compression compression = io::Compression::kNone;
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
Status SummarizeCapture(const io::FileSystem& files, const std::string& path, io::Progress progress,
                        CaptureSummary* summary);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_CAPTURE_SUMMARY_H_
