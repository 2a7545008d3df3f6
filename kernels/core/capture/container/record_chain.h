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

 protected:
  // Reads the rules' header_size bytes.
  virtual Record Parse(const char* header) const = 0;

  // On kItem, all of the record is visible at the front of the stream. `format` is this object
  // under its final type, so that the usual case needs no virtual call.
  template <typename Format>
  Step FindRecord(const Format& format, Record* record, Status* fault) {
    if (input_.available() >= rules_.header_size) {
      *record = format.Parse(input_.data());
      if (IsRoutine(rules_, *record, last_seconds_) &&
          input_.available() >= record->size + rules_.header_size &&
          IsRoutine(rules_, format.Parse(input_.data() + record->size), record->seconds)) {
        return Step::kItem;
      }
    }
    return FindWithCare(record, fault);
  }

  // Finds what FindRecord() finds without care. `parse` is Parse(), but safe on any thread.
  template <typename Parser>
  io::ChunkStudy StudyOfRoutine(Parser parse, int32_t link_type,
                                const NewDigests& new_digests) const {
    const auto peek = [parse, link_type, rules = rules_](std::string_view bytes,
                                                         Packet* packet) -> size_t {
      if (bytes.size() < rules.header_size) return 0;
      const Record record = parse(bytes.data());
      if (!IsRoutine(rules, record, record.seconds) ||
          bytes.size() < record.size + rules.header_size ||
          !IsRoutine(rules, parse(bytes.data() + record.size), record.seconds)) {
        return 0;
      }
      Describe(rules, record, bytes.data(), link_type, packet);
      return record.size;
    };
    return StudyWith(peek, new_digests);
  }

  // Moves past the record that was found.
  void Deliver(const Record& record, int32_t link_type, Packet* packet) {
    Describe(rules_, record, input_.data(), link_type, packet);
    input_.Consume(record.size);
    input_.PrefetchAhead(record.size);
    last_seconds_ = record.seconds;
    ++packets_;
  }

  // Whether a header that nothing speaks against is at the front of the stream.
  bool StartsRoutine() { return Sees(0) && IsRoutine(rules_, At(0), last_seconds_); }

 private:
  static constexpr int64_t kNoTime = -1;
  static constexpr int64_t kDay = int64_t{24} * 3600;
  static constexpr int64_t kYear = 366 * kDay;

  static bool IsNear(int64_t seconds, int64_t other, int64_t distance) {
    return static_cast<uint64_t>(seconds) - static_cast<uint64_t>(other) + distance <=
           2 * static_cast<uint64_t>(distance);
  }

  // Whether the header is as nearly all are, taken by itself.
  bool IsSound(const Record& record) const { return IsSound(rules_, record); }
  static bool IsSound(const Rules& rules, const Record& record) {
    return record.fraction < rules.ticks_per_second && record.captured_length > 0 &&
           record.captured_length <= record.wire_length &&
           record.wire_length <= kAlwaysAllowedBytes && record.size != 0;
  }

  // A pcap header that is read four bytes late has its two lengths in place of the fraction and the
  // captured length. It then leads to the next header, four bytes late again.
  static bool LooksLate(const Record& record) {
    return record.fraction == record.captured_length &&
           record.captured_length != record.wire_length;
  }

  static bool IsRoutine(const Rules& rules, const Record& record, int64_t seconds_before) {
    return IsSound(rules, record) && IsNear(record.seconds, seconds_before, kDay) &&
           !LooksLate(record);
  }

  static void Describe(const Rules& rules, const Record& record, const char* header,
                       int32_t link_type, Packet* packet) {
    packet->time = {record.seconds, record.fraction, rules.ticks_per_second};
    packet->data = {header + rules.header_size, record.captured_length};
    packet->wire_length = record.wire_length;
    packet->link_type = link_type;
    packet->interface = 0;
  }

  // Each peek has held the next header against its own, so only the first is left.
  bool AcceptPeeked(size_t last) final {
    if (!IsRoutine(rules_, At(0), last_seconds_)) return false;
    last_seconds_ = At(last).seconds;
    return true;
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
