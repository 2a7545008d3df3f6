#include "kernels/core/capture/packets/packet_batch.h"

#include <string>

namespace tfext::capture {
namespace {

std::vector<std::string> NamesOf(const std::vector<PacketField>& fields) {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const PacketField& field : fields) names.push_back(field.spec.name);
  return names;
}

}  // namespace

template <typename T, typename Member>
PacketField PacketBatch::RowField(const char* name, Member Row::* member, unsigned needs) {
  return {{name, batch::TypeOf<T>(), {}},
          kRow | needs,
          [member](PacketBatch& packets, batch::RowWriter* writer) {
            return writer->AddNumbers<T>(
                [rows = packets.rows_.data(), member](size_t i) { return rows[i].*member; });
          }};
}

std::vector<PacketField> PacketBatch::AllFields() {
  const auto emit_data = [](PacketBatch& packets, batch::RowWriter* writer) {
    return writer->sink()->AdoptStrings(packets.strings_.get(), writer->batch_shape());
  };
  const auto emit_bytes = [](PacketBatch& packets, batch::RowWriter* writer) {
    TFEXT_RETURN_IF_ERROR(packets.bytes_.Emit());
    return writer->AddRowSplits([&](size_t i) { return packets.rows_[i].captured_length; });
  };
  std::vector<PacketField> fields = {
      RowField<double>("timestamp", &Row::seconds, kSeconds),
      RowField<int64_t>("timestamp_ns", &Row::nanoseconds, kNanoseconds),
      {{"data", batch::Type::kString, {}}, kStrings, emit_data},
      {{"bytes", batch::Type::kUint8, {batch::kAnySize}, batch::Layout::kRagged},
       kRow | kBytes,
       emit_bytes},
      RowField<int32_t>("captured_length", &Row::captured_length),
      RowField<int64_t>("wire_length", &Row::wire_length),
      RowField<int32_t>("link_type", &Row::link_type),
      RowField<int32_t>("interface", &Row::interface),
      RowField<int32_t>("file_index", &Row::file_index),
  };
  for (const batch::OutputSpec& spec : HeaderFields()) {
    fields.push_back({spec, 0, [name = spec.name](PacketBatch& packets, batch::RowWriter* writer) {
                        return packets.headers_.Emit(name, writer);
                      }});
  }
  return fields;
}

PacketField PacketBatch::LabelField() { return RowField<int32_t>("label", &Row::label); }

PacketBatch::PacketBatch(const std::vector<PacketField>& fields, Tunnels tunnels,
                         batch::BatchSink* sink)
    : fields_(fields), tunnels_(tunnels), headers_(NamesOf(fields), tunnels), bytes_(sink) {
  for (const PacketField& field : fields) needs_ |= field.needs;
  if (sink == nullptr) needs_ &= ~(kStrings | kBytes);
  if ((needs_ & kStrings) != 0) strings_ = sink->NewStringList();
}

struct PacketBatch::Digested final : PacketDigests {
  Digested(const std::vector<PacketField>& fields, Tunnels tunnels)
      : packets(fields, tunnels, nullptr) {}

  void Clear() override {
    packets.Clear();
    payloads.clear();
  }
  // What has no IP header is counted for the report, which only the source's own batch does.
  bool Add(const Packet& packet) override {
    payloads.emplace_back(packet.data.data(), packet.data.size());
    return packets.Add(packet, 0);
  }
  void Finish() override { packets.headers_.Flush(); }

  PacketBatch packets;
  // They point into the chunk.
  std::vector<std::string_view> payloads;
};

NewDigests PacketBatch::Digests() const {
  return [fields = &fields_, tunnels = tunnels_] {
    return std::make_unique<Digested>(*fields, tunnels);
  };
}

void PacketBatch::AddRun(const PacketRun& run, int64_t file_index) {
  const auto& digested = *static_cast<const Digested*>(run.digests);
  const PacketBatch& from = digested.packets;
  size_ += static_cast<int64_t>(run.count);
  for (size_t i = 0; (needs_ & kRow) != 0 && i < run.count; ++i) {
    rows_.emplace_back(from.rows_[run.first + i]).file_index = static_cast<int32_t>(file_index);
  }
  headers_.AddRows(from.headers_, run.first, run.count);
  if (!needs_payloads()) return;
  const std::string_view* const payloads = &digested.payloads[run.first];
  // Another core has the bytes, so they are fetched some way ahead of the copy.
  constexpr ptrdiff_t kAhead = 2048;
  const char* fetched = payloads[0].data();
  const char* const end = payloads[run.count - 1].data();
  for (size_t i = 0; i < run.count; ++i) {
    for (; end - fetched > 64 && fetched - payloads[i].data() < kAhead; fetched += 64) {
      __builtin_prefetch(fetched);
    }
    AddPayload(payloads[i]);
  }
}

Status PacketBatch::Emit(batch::RowWriter* writer) {
  for (const PacketField& field : fields_) TFEXT_RETURN_IF_ERROR(field.emit(*this, writer));
  return {};
}

void PacketBatch::Clear() {
  size_ = 0;
  rows_.clear();
  headers_.Clear();
  if (strings_ != nullptr) strings_->Clear();
  bytes_.Clear();
}

}  // namespace tfext::capture
