// The fields of PcapDataset, and the batch that they are collected in.

#ifndef KERNELS_CORE_CAPTURE_PACKETS_PACKET_BATCH_H_
#define KERNELS_CORE_CAPTURE_PACKETS_PACKET_BATCH_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "kernels/core/batch/byte_collector.h"
#include "kernels/core/batch/row_writer.h"
#include "kernels/core/capture/container/packet_runs.h"
#include "kernels/core/capture/decode/header_columns.h"

namespace tfext::capture {

struct PacketField;

// Keeps of each packet only what the wanted fields need. It grows with the packets that arrive, so
// a huge batch_size costs nothing by itself.
class PacketBatch {
 public:
  // What a field is made from, as bits.
  enum Need : unsigned { kRow = 1, kSeconds = 2, kNanoseconds = 4, kStrings = 8, kBytes = 16 };

  // What the capture file says about a packet.
  struct Row {
    double seconds;
    int64_t nanoseconds;
    uint32_t captured_length;
    uint32_t wire_length;
    int32_t link_type;
    int32_t interface;
    int32_t file_index;
    int32_t label;
  };

  // Every field that a packet has.
  static std::vector<PacketField> AllFields();
  static PacketField LabelField();

  // `fields` and `sink` must outlive the batch. Without a sink it keeps no payloads.
  PacketBatch(const std::vector<PacketField>& fields, Tunnels tunnels, batch::BatchSink* sink);

  void ReportTo(Reporter* reporter) { headers_.ReportTo(reporter); }

  bool needs_payloads() const { return (needs_ & (kStrings | kBytes)) != 0; }
  int64_t size() const { return size_; }

  // False if the packet was decoded and has no IP header.
  bool Add(const Packet& packet, int64_t file_index) {
    ++size_;
    if ((needs_ & kRow) != 0) {
      Row& row = rows_.emplace_back();
      if ((needs_ & kSeconds) != 0) row.seconds = packet.time.Seconds();
      if ((needs_ & kNanoseconds) != 0) row.nanoseconds = packet.time.Nanoseconds();
      row.captured_length = static_cast<uint32_t>(packet.data.size());
      row.wire_length = packet.wire_length;
      row.link_type = packet.link_type;
      row.interface = packet.interface;
      row.file_index = static_cast<int32_t>(file_index);
    }
    AddPayload(packet.data);
    return headers_.empty() || headers_.Add(packet);
  }

  // Digests for these fields, and adding a run of those.
  NewDigests Digests() const;
  void AddRun(const PacketRun& run, int64_t file_index);

  void AddLabelled(const Packet& packet, int64_t file_index, int32_t label) {
    Add(packet, file_index);
    if ((needs_ & kRow) != 0) rows_.back().label = label;
  }

  Status Emit(batch::RowWriter* writer);
  void Clear();

 private:
  struct Digested;

  void AddPayload(std::string_view payload) {
    if (strings_ != nullptr) strings_->Append(payload);
    if ((needs_ & kBytes) != 0) bytes_.Append(payload);
  }

  template <typename T, typename Member>
  static PacketField RowField(const char* name, Member Row::* member, unsigned needs = 0);

  const std::vector<PacketField>& fields_;
  const Tunnels tunnels_;
  unsigned needs_ = 0;
  int64_t size_ = 0;
  std::vector<Row> rows_;
  HeaderColumns headers_;
  std::unique_ptr<batch::StringList> strings_;
  batch::ByteCollector bytes_;
};

struct PacketField {
  batch::OutputSpec spec;
  // Bits of PacketBatch::Need. A decoded field has none.
  unsigned needs;
  std::function<Status(PacketBatch&, batch::RowWriter*)> emit;
  bool by_default = false;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_PACKETS_PACKET_BATCH_H_
