#include "kernels/core/capture/timeline/timeline.h"

#include <algorithm>
#include <utility>

#include "kernels/core/capture/timeline/archive.h"

namespace tfext::capture {
namespace {

// Of what Save() writes, the trackers' state included.
constexpr uint32_t kStateVersion = 1;
// Counting a packet takes about as long as copying this much.
constexpr uint64_t kPacketOverhead = 512;

}  // namespace

Timeline::Timeline(engine::SourceContext context, const TimelineOptions& options,
                   std::unique_ptr<Tracker> tracker)
    : context_(std::move(context)),
      options_(options),
      tracker_(std::move(tracker)),
      tap_(options.capture) {
  tracker_->ReportTo(context_.reporter);
}

Status Timeline::CountSplits(int64_t* count) {
  *count = options_.per_file ? static_cast<int64_t>(context_.paths->size()) : 1;
  return {};
}

void Timeline::Begin(const engine::Split& split) {
  file_ = split.index;
  end_file_ = options_.per_file ? file_ + 1 : static_cast<int64_t>(context_.paths->size());
  // A merged reader takes all files at once.
  if (options_.capture.merge) end_file_ = std::min<int64_t>(end_file_, 1);
  last_file_ = -1;
  reader_.reset();
}

Step Timeline::Fill(int64_t limit, engine::Fault* fault) {
  const Step step = Collect(limit, fault);
  tracker_->CatchUp();
  return step;
}

Step Timeline::Collect(int64_t limit, engine::Fault* fault) {
  while (true) {
    rows_ = std::min(limit, static_cast<int64_t>(tracker_->finished()));
    if (rows_ == limit) return Step::kItem;
    if (coming_fault_ || file_ >= end_file_) {
      if (tracker_->CloseOne()) continue;
      if (!coming_fault_) {
        const bool has_more =
            options_.per_file && end_file_ < static_cast<int64_t>(context_.paths->size());
        if (!has_more) tracker_->EndInput();
        return Step::kEnd;
      }
      *fault = std::move(*coming_fault_);
      coming_fault_.reset();
      return Step::kFault;
    }
    const Outcome outcome = ReadOn(fault);
    if (outcome == Outcome::kBatchIsDue) return Step::kItem;
    if (outcome == Outcome::kFault) {
      tracker_->CatchUp();
      if (context_.faults->Allows(fault)) return Step::kFault;
      // The caller will stop at the error, so for what is open the input ends here.
      coming_fault_ = std::exchange(*fault, {});
    }
  }
}

Timeline::Outcome Timeline::ReadOn(engine::Fault* fault) {
  if (!reader_) {
    if (Status status = Open(); !status.ok()) {
      *fault = engine::Fault::OfReading(std::move(status), (*context_.paths)[file_]);
      EndFile();
      return Outcome::kFault;
    }
    return Outcome::kGoingOn;
  }
  CaptureReader& reader = *reader_;
  // A file's first packet comes by itself, for CheckOrder().
  if (const PacketRun run = reader.NextRun(last_file_ == file_ ? SIZE_MAX : 0); run.count > 0) {
    last_time_ = tracker_->AddRun(run);
    bytes_since_snapshot_ += kPacketOverhead * run.count + run.bytes;
    return Outcome::kGoingOn;
  }
  Packet packet;
  switch (tap_.Next(reader, rows_ > 0, &packet, fault)) {
    case PacketTap::Result::kPacket:
      if (last_file_ != file_) CheckOrder(packet.time.Nanoseconds());
      last_time_ = packet.time.Nanoseconds();
      tracker_->set_file(file_ + reader.merged_file());
      tracker_->Add(packet, last_time_);
      if (reader.is_stream()) {
        last_arrival_ = Clock::now();
        if (!reader.HoldsPacket()) tracker_->Advance(last_time_);
      }
      bytes_since_snapshot_ += kPacketOverhead + packet.data.size();
      break;
    case PacketTap::Result::kSilence:
      if (tap_.IsDue()) return Outcome::kBatchIsDue;
      if (last_arrival_) {
        const std::chrono::nanoseconds silence = Clock::now() - *last_arrival_;
        tracker_->Advance(Later(last_time_, silence.count()));
      }
      break;
    case PacketTap::Result::kEnd:
      EndFile();
      break;
    case PacketTap::Result::kFault:
      return Outcome::kFault;
  }
  return Outcome::kGoingOn;
}

Status Timeline::Open() {
  CaptureReader& reader = reader_.emplace();
  const std::vector<std::string>& paths = *context_.paths;
  TFEXT_RETURN_IF_ERROR(options_.capture.merge
                            ? reader.OpenMerged(*context_.files, paths, context_.progress)
                            : reader.Open(*context_.files, paths[file_], context_.progress));
  reader.ReadAheadOn(context_.workers);
  if (!tracker_->reads_payloads())
    reader.StudyAhead(tap_.allows_runs() ? tracker_->Digests() : nullptr);
  return {};
}

// `time` is that of a file's first packet, or 0 if that has none.
void Timeline::CheckOrder(int64_t time) {
  const int64_t before = std::exchange(last_file_, file_);
  if (before < 0 || time == 0 || time >= last_time_ || context_.reporter == nullptr) return;
  const auto group = [this](int64_t file) { return tracker_->GroupOf(static_cast<int32_t>(file)); };
  if (group(before) != group(file_)) return;
  const std::vector<std::string>& paths = *context_.paths;
  context_.reporter->WarnOnce(
      "files overlap",
      Cat(paths[file_], " starts before ", paths[before], " has ended; use merge=True",
          " to read the files in the order of time, or per_file=True if they are unrelated"));
}

void Timeline::EndFile() {
  tracker_->CatchUp();
  reader_.reset();
  last_arrival_.reset();
  ++file_;
}

void Timeline::Clear() {
  tracker_->Drop(std::exchange(rows_, 0));
  tap_.BeginBatch();
}

bool Timeline::ClaimSnapshot() {
  constexpr uint64_t kWorkPerSave = 8;
  if (reader_ && reader_->is_stream()) return false;  // Nobody can restore it.
  if (bytes_since_snapshot_ < kWorkPerSave * snapshot_size_) return false;
  bytes_since_snapshot_ = 0;
  return true;
}

void Timeline::Save(std::string* state) const {
  Append(kStateVersion, state);
  Append(file_, state);
  Append<uint8_t>(reader_ ? 1 : 0, state);
  if (reader_) reader_->Save(state);
  const Status fault = coming_fault_ ? coming_fault_->status : Status();
  Saver{state}(fault.code(), fault.message());
  tracker_->Save(rows_, state);
  snapshot_size_ = state->size();
}

Status Timeline::Restore(Cursor* state) {
  if (const auto version = state->Read<uint32_t>(); version != kStateVersion) {
    return FailedPrecondition("the checkpoint's open flows or calls have version ", version,
                              ", and this release of tensorflow-ext reads version ", kStateVersion);
  }
  file_ = state->Read<int64_t>();
  const bool is_open = state->Read<uint8_t>() != 0;
  if (file_ < 0 || file_ > end_file_ - (is_open ? 1 : 0)) {
    return FailedPrecondition("the checkpoint does not fit these files");
  }
  if (is_open) {
    Status status = Open();
    if (status.ok() && reader_) status = reader_->Restore(state);
    if (!status.ok()) {
      reader_.reset();
      return status;
    }
  }
  Code code = Code::kOk;
  std::string message;
  Restorer{state}(code, message);
  if (code != Code::kOk) coming_fault_ = engine::Fault{{code, message}, {}, false};
  tracker_->Restore(state);
  return {};
}

Status Timeline::Emit(batch::BatchSink* sink) {
  batch::RowWriter writer(context_.BatchShape(rows_), sink);
  return tracker_->Emit(&writer);
}

}  // namespace tfext::capture
