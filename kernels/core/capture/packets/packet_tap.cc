#include "kernels/core/capture/packets/packet_tap.h"

#include <algorithm>

namespace tfext::capture {

bool PacketTap::Await(CaptureReader& reader, bool has_rows) {
  using std::chrono::milliseconds;
  if (has_rows && max_wait_ms_ >= 0 && !due_) due_ = Clock::now() + milliseconds(max_wait_ms_);
  if (reader.HoldsPacket()) return true;
  // Checked before each read, since a busy stream may hold nothing that passes the filter.
  if (IsDue()) return false;
  const Clock::time_point soon = Clock::now() + milliseconds(10);
  return reader.AwaitPacket(std::min(soon, due_.value_or(soon)));
}

PacketTap::Result PacketTap::NextWithCare(CaptureReader& reader, bool has_rows, Packet* packet,
                                          engine::Fault* fault) {
  for (bool first = true;; first = false) {
    if (reader.is_stream()) {
      // Behind a filter that passes nothing, the caller's clock still has to run.
      if (!first && !reader.HoldsPacket()) return Result::kSilence;
      if (!Await(reader, has_rows)) return Result::kSilence;
    }
    const Result result = Read(reader, packet, fault);
    if (result != Result::kPacket || !filter_) return result;
    bool matches = false;
    if (const Status status = filter_->Matches(*packet, &matches); !status.ok()) {
      const std::string& path = reader.path();
      *fault = {status.Within(path, ": packet ", reader.packets(), ": "), path,
                /*skippable=*/status.code() == Code::kInvalidArgument};
      return Result::kFault;
    }
    if (matches) return result;
  }
}

}  // namespace tfext::capture
