#include "kernels/core/capture/container/capture_summary.h"

#include <algorithm>
#include <utility>

#include "kernels/core/base/faults.h"
#include "kernels/core/capture/container/capture_reader.h"

namespace tfext::capture {

Status SummarizeCapture(const io::FileSystem& files, const std::string& path, io::Progress progress,
                        CaptureSummary* summary) {
  CaptureReader reader;
  Status fault = reader.Open(files, path, std::move(progress));
  summary->compression = reader.input().compression();
  if (!fault.ok()) return NoteDamage(fault, &summary->damage);
  summary->format = reader.format();
  Packet packet;
  for (Step step; (step = reader.Next(&packet, &fault)) != Step::kEnd;) {
    if (step == Step::kFault) {
      TFEXT_RETURN_IF_ERROR(NoteDamage(fault, &summary->damage));
      continue;
    }
    ++summary->packets;
    summary->captured_bytes += packet.data.size();
    summary->wire_bytes += packet.wire_length;
    ++summary->packets_by_link_type[packet.link_type];
    if (const int64_t time = packet.time.Nanoseconds(); time != 0) {
      summary->earliest_ns = std::min(time, summary->earliest_ns.value_or(time));
      summary->latest_ns = std::max(time, summary->latest_ns.value_or(time));
    }
  }
  return {};
}

}  // namespace tfext::capture
