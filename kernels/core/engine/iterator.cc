#include "kernels/core/engine/iterator.h"

#include <algorithm>
#include <utility>

#include "kernels/core/base/crc32c.h"

namespace tfext::engine {
namespace {

constexpr std::string_view kMagic = "TFEXTPOS";

Status StreamHasNoCheckpoint() {
  return FailedPrecondition("a stream has no checkpoints, because it cannot be read again");
}

}  // namespace

int64_t ClaimEpochs(const BatchOptions& options, EpochCounter* counter) {
  if (counter == nullptr) return options.first_epoch;
  // An endless pass counts as one epoch: how far it gets depends on buffers and timing, and the
  // shards of a dataset must agree on where the next one starts.
  return options.first_epoch + counter->fetch_add(std::max<int64_t>(options.epochs, 1));
}

std::string Checkpoint::Serialize() const {
  std::string bytes(kMagic);
  for (const int64_t number : {kVersion, order, epochs}) Append(number, &bytes);
  bytes += position;
  Append(Crc32c(bytes), &bytes);
  return bytes;
}

Status Checkpoint::Parse(std::string_view bytes, Checkpoint* checkpoint) {
  Cursor rest(bytes);
  if (rest.Take(kMagic.size()) != kMagic) {
    return InvalidArgument("the state does not come from an iterator's get_state()");
  }
  const auto version = rest.Read<int64_t>();
  if (rest.ok()) TFEXT_RETURN_IF_ERROR(CheckVersion(version));
  checkpoint->order = rest.Read<int64_t>();
  checkpoint->epochs = rest.Read<int64_t>();
  checkpoint->position = rest.Take(rest.remaining() - sizeof(uint32_t));
  const auto crc = rest.Read<uint32_t>();
  if (rest.ok() && crc == Crc32c(bytes.substr(0, bytes.size() - sizeof crc))) return {};
  return DataLoss("the state is damaged or cut short");
}

Status Checkpoint::CheckVersion(int64_t version) {
  if (version == kVersion) return {};
  return FailedPrecondition("the checkpoint has version ", version,
                            ", and this release of tensorflow-ext reads version ", kVersion);
}

void Iterator::Start(Host host) {
  // Whoever hands out the splits also numbers the epochs.
  const int64_t epoch = ClaimEpochs(dataset_.settings().batching, host.splits ? nullptr : counter_);
  pipeline_ = std::make_unique<Pipeline>(dataset_, epoch, std::move(host));
}

std::optional<Result> Iterator::Next(std::chrono::milliseconds patience) {
  if (ended_) return Result();
  std::optional<Result> result = pipeline_->Next(patience);
  if (!result) return result;
  if (result->position.snapshot != nullptr) position_ = std::move(result->position);
  if (result->step == Step::kEnd) {
    ended_ = true;
    pipeline_.reset();
  }
  return result;
}

Status Iterator::Save(Checkpoint* checkpoint) const {
  if (dataset_.reads_stream()) return StreamHasNoCheckpoint();
  if (!order_) order_ = dataset_.OrderChecksum();
  *checkpoint = {*order_, counter_ != nullptr ? counter_->load() : 0, position_.Serialize()};
  return {};
}

Status Iterator::Restore(const Checkpoint& checkpoint, Host host) {
  if (dataset_.reads_stream()) return StreamHasNoCheckpoint();
  if (checkpoint.order != dataset_.OrderChecksum()) {
    return FailedPrecondition(
        "the checkpoint is of another dataset: the files, shard or shuffling differ");
  }
  if (checkpoint.epochs < 0 || checkpoint.epochs > int64_t{1} << 61U) {
    return DataLoss("the checkpoint is damaged");
  }
  std::unique_ptr<Pipeline> pipeline;
  Bookmark position;
  if (!checkpoint.position.empty()) {
    pipeline = std::make_unique<Pipeline>(dataset_, 0, std::move(host));
    TFEXT_RETURN_IF_ERROR(pipeline->Restore(checkpoint.position, &position));
  }
  pipeline_ = std::move(pipeline);
  position_ = std::move(position);
  ended_ = false;
  if (counter_ != nullptr) *counter_ = checkpoint.epochs;
  return {};
}

}  // namespace tfext::engine
