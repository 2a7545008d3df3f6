#include "kernels/core/capture/packets/packet_dataset.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/core/batch/field.h"
#include "kernels/core/capture/packets/capture_dataset.h"
#include "kernels/core/capture/packets/packet_batch.h"
#include "kernels/core/engine/file_source.h"

namespace tfext::capture {
namespace {

class PacketSource final : public engine::FileSource<CaptureReader> {
 public:
  PacketSource(const engine::SourceContext& context, const CaptureOptions& options,
               const std::vector<PacketField>& fields)
      : FileSource(context),
        merges_(options.merge),
        tap_(options),
        packets_(fields, options.tunnels, context.sink) {
    packets_.ReportTo(context.reporter);
  }

  Status CountSplits(int64_t* count) override {
    TFEXT_RETURN_IF_ERROR(FileSource::CountSplits(count));
    if (merges_) *count = std::min<int64_t>(*count, 1);
    return {};
  }

  // A reader with many interfaces or open files is saved only as often as the reading pays for.
  bool ClaimSnapshot() override {
    constexpr size_t kSmallState = 4096;
    constexpr size_t kBytesPerPacket = 128;
    unsaved_rows_ += rows();
    if (saved_size_ > kSmallState + unsaved_rows_ * kBytesPerPacket) return false;
    unsaved_rows_ = 0;
    return true;
  }

  int64_t rows() const override { return packets_.size(); }

  Status Emit(batch::BatchSink* sink) override {
    batch::RowWriter writer(context().BatchShape(rows()), sink);
    return packets_.Emit(&writer);
  }

  void Clear() override {
    packets_.Clear();
    tap_.BeginBatch();
  }

 private:
  Status OpenReader(CaptureReader& reader) override {
    if (!merges_) return FileSource::OpenReader(reader);
    return reader.OpenMerged(*context().files, *context().paths, context().progress);
  }

  Step FillFrom(CaptureReader& reader, int64_t limit, engine::Fault* fault) override {
    saved_size_ = reader.saved_size();
    reader.ReadAheadOn(context().workers);
    if (!packets_.needs_payloads()) reader.ExpectHeadersOnly();
    Packet packet;
    while (rows() < limit) {
      const PacketTap::Result result = tap_.Next(reader, rows() > 0, &packet, fault);
      if (result == PacketTap::Result::kPacket) {
        if (OwnsNext()) packets_.Add(packet, file_index() + reader.merged_file());
        CountElement();
      } else if (result != PacketTap::Result::kSilence) {
        return result == PacketTap::Result::kEnd ? Step::kEnd : Step::kFault;
      } else if (tap_.IsDue()) {
        break;
      }
    }
    return Step::kItem;
  }

  bool merges_;
  size_t saved_size_ = 0;
  size_t unsaved_rows_ = 0;
  PacketTap tap_;
  PacketBatch packets_;
};

class PacketDataset final : public CaptureDataset {
 public:
  explicit PacketDataset(Options& options) : CaptureDataset("PcapDataset", options) {
    const std::vector<PacketField> all = PacketBatch::AllFields();
    fields_ = batch::ChooseFields(options, all);
    if (!fields_.empty()) return;
    // Without `fields`, a packet is this pair.
    for (const PacketField& field : all) {
      if (field.spec.name == "timestamp" || field.spec.name == "data") fields_.push_back(field);
    }
  }

  std::vector<batch::OutputSpec> Outputs(bool single) const override {
    return batch::SpecsOf(fields_, single);
  }

 private:
  std::unique_ptr<engine::Source> NewCaptureSource(engine::SourceContext context) const override {
    return std::make_unique<PacketSource>(context, capture(), fields_);
  }

  std::vector<PacketField> fields_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewPacketDataset(Options& options) {
  return std::make_unique<PacketDataset>(options);
}

}  // namespace tfext::capture
