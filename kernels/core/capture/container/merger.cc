#include "kernels/core/capture/container/merger.h"

#include <algorithm>

#include "kernels/core/base/crc32c.h"

namespace tfext::capture {
namespace {

Status Unfit() { return FailedPrecondition("the checkpoint does not fit these files"); }

void SavePacket(const Packet& packet, std::string* state) {
  Append(packet.time.seconds, state);
  Append(packet.time.fraction, state);
  Append(packet.time.ticks_per_second, state);
  Append(packet.wire_length, state);
  Append(packet.link_type, state);
  Append(packet.interface, state);
  Append<uint64_t>(packet.data.size(), state);
  state->append(packet.data);
}

// False for a time that no file can state.
bool RestorePacket(Cursor* state, Packet* packet, std::string* data) {
  constexpr __int128 kMaxSeconds = __int128{1} << 66U;
  PacketTime& time = packet->time;
  state->Take(sizeof time.seconds)
      .copy(reinterpret_cast<char*>(&time.seconds), sizeof time.seconds);
  time.fraction = state->Read<uint64_t>();
  time.ticks_per_second = state->Read<uint64_t>();
  packet->wire_length = state->Read<uint32_t>();
  packet->link_type = state->Read<int32_t>();
  packet->interface = state->Read<int32_t>();
  packet->data = *data = state->Take(state->Read<uint64_t>());
  return time.ticks_per_second > 0 && time.seconds > -kMaxSeconds && time.seconds < kMaxSeconds;
}

}  // namespace

Status Merger::Open() {
  // A file without a packet stays behind the one before it, and reports its faults in that turn.
  int64_t start = INT64_MIN;
  std::string order;
  for (const std::string& path : paths_) {
    CaptureReader reader;
    Packet packet;
    Status status = reader.Open(files_, path, progress_);
    Step step = status.ok() ? Step::kFault : Step::kEnd;
    while (step == Step::kFault) step = reader.Next(&packet, &status);
    if (step == Step::kItem) {
      start = packet.time.Nanoseconds();
    } else if (!status.ok() && status.code() != Code::kDataLoss) {
      return status;  // It might not fail again, and would then come at the wrong time.
    }
    starts_.emplace_back(start, starts_.size());
    Append(start, &order);
  }
  std::sort(starts_.begin(), starts_.end());
  starts_checksum_ = Crc32c(order);
  return {};
}

Step Merger::Next(Packet* packet, Status* fault) {
  while (true) {
    if (current_) {
      const Step step = current_->reader.Next(&current_->head, fault);
      if (step == Step::kFault) return step;
      if (step == Step::kItem) QueueCurrent();
      current_.reset();
    }
    if (opened_ == starts_.size() || (!waiting_.empty() && waiting_[0]->turn < starts_[opened_])) {
      break;
    }
    *fault = OpenCurrent(starts_[opened_++].second);
    if (!fault->ok()) return Step::kFault;
  }
  if (waiting_.empty()) return Step::kEnd;
  std::pop_heap(waiting_.begin(), waiting_.end(), IsLater);
  current_ = std::move(waiting_.back());
  waiting_.pop_back();
  file_ = current_->turn.second;
  *packet = current_->head;
  return Step::kItem;
}

Status Merger::OpenCurrent(int64_t file) {
  // Reading ahead takes megabytes for each file.
  constexpr size_t kMaxReadAhead = 4;
  file_ = file;
  auto input = std::make_unique<Input>();
  TFEXT_RETURN_IF_ERROR(input->reader.Open(files_, paths_[file], progress_));
  if (workers_ != nullptr && waiting_.size() < kMaxReadAhead) input->reader.ReadAheadOn(*workers_);
  if (studies_ahead_) input->reader.StudyAhead();
  input->turn.second = file;
  current_ = std::move(input);
  return {};
}

void Merger::QueueCurrent() {
  current_->turn.first = current_->head.time.Nanoseconds();
  waiting_.push_back(std::move(current_));
  std::push_heap(waiting_.begin(), waiting_.end(), IsLater);
}

void Merger::Save(std::string* state) const {
  const auto save_place = [state](const Input& input) {
    Append(input.turn.second, state);
    input.reader.Save(state);
  };
  Append(starts_checksum_, state);
  Append<uint64_t>(opened_, state);
  Append<uint64_t>(waiting_.size(), state);
  for (const auto& input : waiting_) {
    save_place(*input);
    SavePacket(input->head, state);
  }
  Append<uint8_t>(current_ ? 1 : 0, state);
  if (current_) save_place(*current_);
}

Status Merger::RestoreCurrent(Cursor* state) {
  const auto file = state->Read<uint64_t>();
  if (!state->ok() || file >= paths_.size()) return Unfit();
  TFEXT_RETURN_IF_ERROR(OpenCurrent(static_cast<int64_t>(file)));
  return current_->reader.Restore(state);
}

Status Merger::Restore(Cursor* state) {
  if (state->Read<uint32_t>() != starts_checksum_) {
    return FailedPrecondition("the files have changed since the checkpoint was made");
  }
  const auto opened = state->Read<uint64_t>();
  const auto waiting = state->Read<uint64_t>();
  if (opened > starts_.size() || waiting > opened) return Unfit();
  opened_ = opened;
  for (uint64_t i = 0; i < waiting; ++i) {
    TFEXT_RETURN_IF_ERROR(RestoreCurrent(state));
    if (!RestorePacket(state, &current_->head, &current_->restored_data)) return Unfit();
    QueueCurrent();
  }
  return state->Read<uint8_t>() != 0 ? RestoreCurrent(state) : Status();
}

}  // namespace tfext::capture
