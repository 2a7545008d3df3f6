// Sources whose rows are made of many packets: flows and calls.

#ifndef KERNELS_CORE_CAPTURE_TIMELINE_TIMELINE_H_
#define KERNELS_CORE_CAPTURE_TIMELINE_TIMELINE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/batch/row_writer.h"
#include "kernels/core/capture/decode/undecoded_log.h"
#include "kernels/core/capture/packets/packet_tap.h"
#include "kernels/core/engine/source.h"

namespace tfext::capture {

// How much later `time` is than `earlier`, or 0. Any two times fit.
inline uint64_t Since(int64_t earlier, int64_t time) {
  return time > earlier ? static_cast<uint64_t>(time) - static_cast<uint64_t>(earlier) : 0;
}

inline uint64_t Distance(int64_t time, int64_t other) {
  return Since(time, other) + Since(other, time);
}

// Saturates.
inline int64_t Later(int64_t time, uint64_t by) {
  return by < Since(time, INT64_MAX) ? static_cast<int64_t>(time + by) : INT64_MAX;
}

// Turns packets into a queue of finished rows. Times are the capture's, in nanoseconds.
class Tracker {
 public:
  virtual ~Tracker() = default;

  virtual void Add(const Packet& packet, int64_t time) = 0;
  // Time has passed without a packet. Whatever Add() has put off is done now.
  virtual void Advance(int64_t time) = 0;
  // Does what Add() has put off and Save() does not store. It precedes Save() and CloseOne().
  virtual void CatchUp() {}
  // At the end of the input: closes one thing that is open. False once nothing is.
  virtual bool CloseOne() = 0;
  // Follows the last CloseOne() of the last file.
  virtual void EndInput() {}
  // Files of different groups have no row in common, so their times may overlap.
  virtual uint32_t GroupOf(int32_t /*file*/) const { return 0; }
  // Whether Add() looks past the headers of most packets.
  virtual bool reads_payloads() const { return true; }
  // If not: what other threads can prepare of each packet, if anything. AddRun() then stands for
  // Add() of each packet of a run, and returns the time of the last.
  virtual NewDigests Digests() const { return nullptr; }
  virtual int64_t AddRun(const PacketRun& /*run*/) { return 0; }

  virtual size_t finished() const = 0;
  // Adds the wanted fields of the first writer->rows() finished rows.
  virtual Status Emit(batch::RowWriter* writer) = 0;
  virtual void Drop(size_t rows) = 0;

  // Leaves out the first `dropped` finished rows.
  virtual void Save(size_t dropped, std::string* state) const = 0;
  virtual void Restore(Cursor* state) = 0;

  void ReportTo(Reporter* reporter) {
    reporter_ = reporter;
    undecoded_ = UndecodedLog(reporter);
  }

  void set_file(int64_t file) { file_ = static_cast<int32_t>(file); }

 protected:
  // The file of the packet that Add() is given.
  int32_t file() const { return file_; }
  // To be called with each decoded packet. It counts those without IP.
  void NoteUndecoded(const Headers& headers) { undecoded_.Note(headers); }
  // Null for a tracker outside a Timeline.
  Reporter* reporter() const { return reporter_; }

 private:
  Reporter* reporter_ = nullptr;
  UndecodedLog undecoded_;
  int32_t file_ = 0;
};

struct TimelineOptions {
  CaptureOptions capture;
  // Whether each file is a timeline and a split of its own, and not all together one.
  bool per_file = false;
};

class Timeline : public engine::Source {
 public:
  // The tracker takes care of the shard.
  Timeline(engine::SourceContext context, const TimelineOptions& options,
           std::unique_ptr<Tracker> tracker);

  Status CountSplits(int64_t* count) override;
  void Begin(const engine::Split& split) override;
  Step Fill(int64_t limit, engine::Fault* fault) override;
  int64_t rows() const override { return rows_; }
  Status Emit(batch::BatchSink* sink) override;
  void Clear() override;
  void Save(std::string* state) const override;
  Status Restore(Cursor* state) override;
  bool ClaimSnapshot() override;

 private:
  enum class Outcome { kGoingOn, kBatchIsDue, kFault };

  Step Collect(int64_t limit, engine::Fault* fault);
  Outcome ReadOn(engine::Fault* fault);
  Status Open();
  void EndFile();
  void CheckOrder(int64_t time);

  engine::SourceContext context_;
  TimelineOptions options_;
  std::unique_ptr<Tracker> tracker_;
  PacketTap tap_;

  int64_t file_ = 0;
  int64_t end_file_ = 0;
  std::optional<CaptureReader> reader_;
  // A fault that waits until everything before it has been delivered.
  std::optional<engine::Fault> coming_fault_;
  // The first so many of the tracker's finished rows are the batch.
  int64_t rows_ = 0;
  // A snapshot is due when the bytes read since the last one are a multiple of its size.
  uint64_t bytes_since_snapshot_ = 0;
  mutable uint64_t snapshot_size_ = 0;

  // The last packet's time and file, and on a stream when it was read.
  int64_t last_time_ = 0;
  int64_t last_file_ = -1;
  std::optional<Clock::time_point> last_arrival_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_TIMELINE_TIMELINE_H_
