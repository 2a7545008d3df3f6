#ifndef KERNELS_CORE_CAPTURE_PACKETS_PACKET_TAP_H_
#define KERNELS_CORE_CAPTURE_PACKETS_PACKET_TAP_H_

#include <cstdint>
#include <optional>
#include <string>

#include "kernels/core/capture/container/capture_reader.h"
#include "kernels/core/capture/container/packet_filter.h"
#include "kernels/core/capture/decode/decoder.h"
#include "kernels/core/engine/source.h"

namespace tfext::capture {

// What the three capture sources share.
struct CaptureOptions {
  // Empty for none.
  std::string filter;
  Tunnels tunnels = Tunnels::kOuter;
  // Whether all files are read as one, in the order of time.
  bool merge = false;
  // How long the first row of a batch waits for the others on a stream. Negative for ever.
  int64_t max_wait_ms = -1;
};

// Takes the packets that pass the filter from a reader, and does not wait on a silent stream.
class PacketTap {
 public:
  enum class Result { kPacket, kEnd, kFault, kSilence };

  explicit PacketTap(const CaptureOptions& options) : max_wait_ms_(options.max_wait_ms) {
    if (!options.filter.empty()) filter_.emplace(options.filter);
  }

  // kSilence, within a few milliseconds, if a stream has no whole packet or the batch is due.
  Result Next(CaptureReader& reader, bool has_rows, Packet* packet, engine::Fault* fault) {
    if (filter_ || reader.is_stream()) return NextWithCare(reader, has_rows, packet, fault);
    return Read(reader, packet, fault);
  }

  // Whether packets may be taken from the reader in runs, past the tap. A filter has to see each.
  bool allows_runs() const { return !filter_; }

  // After kSilence: whether the rows collected so far are to be released.
  bool IsDue() const { return due_ && Clock::now() >= *due_; }
  void BeginBatch() { due_.reset(); }

 private:
  Result Read(CaptureReader& reader, Packet* packet, engine::Fault* fault) {
    const Step step = reader.Next(packet, &status_);
    if (step == Step::kItem) return Result::kPacket;
    if (step == Step::kEnd) return Result::kEnd;
    *fault = engine::Fault::OfReading(status_, reader.path());
    return Result::kFault;
  }

  Result NextWithCare(CaptureReader& reader, bool has_rows, Packet* packet, engine::Fault* fault);
  bool Await(CaptureReader& reader, bool has_rows);

  int64_t max_wait_ms_;
  std::optional<PacketFilter> filter_;
  std::optional<Clock::time_point> due_;
  Status status_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_PACKETS_PACKET_TAP_H_
