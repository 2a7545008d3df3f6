#include "kernels/core/capture/packets/packet_dataset.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/core/batch/field.h"
#include "kernels/core/capture/packets/capture_dataset.h"
#include "kernels/core/capture/packets/packet_batch.h"
#include "kernels/core/capture/packets/packet_selector.h"
#include "kernels/core/capture/timeline/archive.h"
#include "kernels/core/engine/file_source.h"

namespace tfext::capture {
namespace {

class PacketSource final : public engine::FileSource<CaptureReader> {
 public:
  PacketSource(const engine::SourceContext& context, const CaptureOptions& options,
               const std::vector<PacketField>& fields, const Selection& selection)
      : FileSource(context),
        merges_(options.merge),
        tap_(options),
        packets_(fields, options.tunnels, context.sink) {
    packets_.ReportTo(context.reporter);
    if (selection.has_subset || selection.has_labels) {
      selector_.emplace(selection, context, options.tunnels);
    } else if (context.shard.count == 1 && !merges_ && tap_.allows_runs()) {
      new_digests_ = packets_.Digests();
    }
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
    const size_t size = saved_size_ + (selector_ ? selector_->state_bytes() : 0);
    if (size > kSmallState + unsaved_rows_ * kBytesPerPacket) return false;
    unsaved_rows_ = 0;
    return true;
  }

  void Save(std::string* state) const override {
    FileSource::Save(state);
    if (selector_) Saver{state}(*selector_);
  }

  Status Restore(Cursor* state) override {
    TFEXT_RETURN_IF_ERROR(FileSource::Restore(state));
    if (selector_) Restorer{state}(*selector_);
    return {};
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
    if (new_digests_ || !packets_.needs_payloads()) reader.StudyAhead(new_digests_);
    if (selector_) return FillSelected(*selector_, reader, limit, fault);
    Packet packet;
    while (rows() < limit) {
      if (const PacketRun run = reader.NextRun(limit - rows()); run.count > 0) {
        packets_.AddRun(run, file_index());
        CountElement(static_cast<int64_t>(run.count));
        continue;
      }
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

  Step FillSelected(PacketSelector& selector, CaptureReader& reader, int64_t limit,
                    engine::Fault* fault) {
    Packet packet;
    while (rows() < limit) {
      if (selector.AddReady(&packets_)) continue;
      const PacketTap::Result result = tap_.Next(reader, rows() > 0, &packet, fault);
      if (result == PacketTap::Result::kFault) return Step::kFault;
      if (result == PacketTap::Result::kPacket) {
        const auto file = static_cast<int32_t>(file_index() + reader.merged_file());
        selector.Offer(packet, file, OwnsNext(), &packets_);
        CountElement();
      } else if (result == PacketTap::Result::kSilence) {
        if (tap_.IsDue()) break;
      } else if (!selector.EndFile()) {
        const auto files = static_cast<int64_t>(context().paths->size());
        if (merges_ || file_index() + 1 == files) selector.EndInput();
        return Step::kEnd;
      }
    }
    return Step::kItem;
  }

  bool merges_;
  size_t saved_size_ = 0;
  size_t unsaved_rows_ = 0;
  PacketTap tap_;
  PacketBatch packets_;
  std::optional<PacketSelector> selector_;
  NewDigests new_digests_;
};

class PacketDataset final : public CaptureDataset {
 public:
  explicit PacketDataset(Options& options)
      : CaptureDataset("PcapDataset", options), selection_(options) {
    std::vector<PacketField> all = PacketBatch::AllFields();
    if (selection_.has_labels) all.push_back(PacketBatch::LabelField());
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
    return std::make_unique<PacketSource>(context, capture(), fields_, selection_);
  }

  Status Opened() override {
    TFEXT_RETURN_IF_ERROR(selection_.CheckFiles(paths().size()));
    return CaptureDataset::Opened();
  }

  std::string OrderDescription() const override {
    if (selection_.description.empty()) return CaptureDataset::OrderDescription();
    return Cat(CaptureDataset::OrderDescription(), selection_.description, " ",
               static_cast<int>(capture().tunnels));
  }

  Selection selection_;
  std::vector<PacketField> fields_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewPacketDataset(Options& options) {
  return std::make_unique<PacketDataset>(options);
}

}  // namespace tfext::capture
