#ifndef KERNELS_CORE_CAPTURE_CONTAINER_RECORD_CHAIN_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_RECORD_CHAIN_H_

#include <cstdint>
#include <cstdlib>
#include <string>

#include "kernels/core/capture/container/container.h"

namespace tfext::capture {

// The base of pcap, snoop and NetMon. Their records have no markers or checksums: each is found
// only through the length of the one before. So every header is held against its neighbours, and
// one wrong length or time cannot lead the rest of the file astray.
class RecordChain : public Container {
 public:
  // Writers often state a snap length that their packets exceed, so that only ever raises this.
  static constexpr uint32_t kAlwaysAllowedBytes = uint32_t{1} << 20U;

  // What a header says.
  struct Record {
    int64_t seconds;
    uint32_t fraction;
    uint32_t captured_length;
    uint32_t wire_length;
    // From this header to the next. 0 if the header contradicts itself.
    size_t size;
  };

  struct Rules {
    size_t header_size;
    uint32_t ticks_per_second;
    uint32_t max_length = kAlwaysAllowedBytes;
    // Whether a header states the date, which garbage is unlikely to match.
    bool has_dates = true;
    // Where the records end, if something else follows them.
    uint64_t end_offset = UINT64_MAX;
  };

  RecordChain(io::InputStream* input, const Rules& rules) : Container(input), rules_(rules) {}

  io::ItemSizeGuess PacketSizeGuess() const override { return nullptr; }

 protected:
  // Reads the rules' header_size bytes.
  virtual Record Parse(const char* header) const = 0;

  // On kItem, all of the record is visible at the front of the stream. `format` is this object
  // under its final type, so that the usual case needs no virtual call.
  template <typename Format>
  Step FindRecord(const Format& format, Record* record, Status* fault) {
    if (input_.available() >= rules_.header_size) {
      *record = format.Parse(input_.data());
      if (IsRoutine(*record, last_seconds_) &&
          input_.available() >= record->size + rules_.header_size &&
          IsRoutine(format.Parse(input_.data() + record->size), record->seconds)) {
        return Step::kItem;
      }
    }
    return FindWithCare(record, fault);
  }

  // Moves past the record that was found.
  void Deliver(const Record& record, int32_t link_type, Packet* packet) {
    packet->time = {record.seconds, record.fraction, rules_.ticks_per_second};
    packet->data = {input_.data() + rules_.header_size, record.captured_length};
    packet->wire_length = record.wire_length;
    packet->link_type = link_type;
    packet->interface = 0;
    input_.Consume(record.size);
    input_.PrefetchAhead(record.size);
    last_seconds_ = record.seconds;
    ++packets_;
  }

  // Whether a header that nothing speaks against is at the front of the stream.
  bool StartsRoutine() { return Sees(0) && IsRoutine(At(0), last_seconds_); }

 private:
  static constexpr int64_t kNoTime = -1;
  static constexpr int64_t kDay = int64_t{24} * 3600;
  static constexpr int64_t kYear = 366 * kDay;

  static bool IsNear(int64_t seconds, int64_t other, int64_t distance) {
    return static_cast<uint64_t>(seconds) - static_cast<uint64_t>(other) + distance <=
           2 * static_cast<uint64_t>(distance);
  }

  // Whether the header is as nearly all are, taken by itself.
  bool IsSound(const Record& record) const {
    return record.fraction < rules_.ticks_per_second && record.captured_length > 0 &&
           record.captured_length <= record.wire_length &&
           record.wire_length <= kAlwaysAllowedBytes && record.size != 0;
  }

  // A pcap header that is read four bytes late has its two lengths in place of the fraction and the
  // captured length. It then leads to the next header, four bytes late again.
  static bool LooksLate(const Record& record) {
    return record.fraction == record.captured_length &&
           record.captured_length != record.wire_length;
  }

  bool IsRoutine(const Record& record, int64_t seconds_before) const {
    return IsSound(record) && IsNear(record.seconds, seconds_before, kDay) && !LooksLate(record);
  }

  // Offsets count from the front of the stream.
  bool Sees(size_t at) { return input_.Ensure(at + rules_.header_size); }
  Record At(size_t at) const { return Parse(input_.data() + at); }
  bool IsEnd(size_t at);

  Step FindWithCare(Record* record, Status* fault);
  bool IsZeros(size_t at, int64_t seconds_before);
  bool IsReadLate(size_t at);
  bool IsBelievable(size_t at, int64_t seconds_before);
  bool IsLink(const Record& record, int64_t seconds_before) const;
  bool StartsChain(size_t at, int64_t seconds_before);
  bool RunsIntoNext(size_t size);

  bool StartsIntact() final { return StartsChain(0, last_seconds_); }
  size_t FrontPacketEnd() const final;
  void SaveFormat(std::string* state) const final { Append(last_seconds_, state); }
  void RestoreFormat(Cursor* state) final { last_seconds_ = state->Read<int64_t>(); }

  Rules rules_;
  int64_t last_seconds_ = kNoTime;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_RECORD_CHAIN_H_
