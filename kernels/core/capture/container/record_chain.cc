#include "kernels/core/capture/container/record_chain.h"

namespace tfext::capture {
namespace {

// How many headers in a row convince: at about the time of the last packet, and at any other.
constexpr int kShortChain = 3;
constexpr int kLongChain = 8;

}  // namespace

Step RecordChain::FindWithCare(Record* record, Status* fault) {
  const size_t header_size = rules_.header_size;
  if (!Sees(0)) return EndOfData(PacketName(), header_size, fault);
  *record = At(0);
  const auto damaged = [&](const auto&... problem) {
    return Resynchronize(PacketName(), Cat(problem...), fault);
  };
  const uint32_t length = record->captured_length;
  if (length > rules_.max_length) {
    return damaged("its captured length is ", length, ", and the limit is ", rules_.max_length);
  }
  if (IsZeros(0, last_seconds_)) return damaged("there are only zeros in place of its header");
  if (!input_.Ensure(record->size)) {
    return Overrun(PacketName(), record->size - header_size, input_.available() - header_size,
                   fault);
  }
  if (!IsBelievable(0, last_seconds_)) {
    return damaged("its header is implausible (captured length ", length, ", wire length ",
                   record->wire_length, ", second ", record->seconds, ", fraction of a second ",
                   record->fraction, ")");
  }
  // A live packet must not wait for the next one.
  if (!input_.is_stream() && !IsEnd(record->size) &&
      !(Sees(record->size) && IsBelievable(record->size, record->seconds)) &&
      RunsIntoNext(record->size)) {
    return damaged("another packet starts within its ", length, " bytes");
  }
  return Step::kItem;
}

size_t RecordChain::FrontPacketEnd() const {
  if (input_.available() < rules_.header_size) return rules_.header_size;
  const Record record = At(0);
  return record.captured_length > rules_.max_length ? 0 : record.size;
}

bool RecordChain::IsEnd(size_t at) {
  return input_.offset() + at == rules_.end_offset ||
         (!input_.Ensure(at + 1) && input_.available() == at);
}

// A crash can leave a zero-filled stretch, which would read as empty packets from 1970.
bool RecordChain::IsZeros(size_t at, int64_t seconds_before) {
  const auto zeros = [&](size_t size) {
    return input_.Ensure(at + size) &&
           input_.view().substr(at, size).find_first_not_of('\0') == std::string_view::npos;
  };
  return zeros(rules_.header_size) && (seconds_before > 0 || zeros(2 * rules_.header_size));
}

// The times give a late header away too, but not in a capture whose clock starts at 0.
bool RecordChain::IsReadLate(size_t at) {
  for (int link = 0; link < kLongChain; ++link) {
    if (!Sees(at)) return !IsEnd(at);
    const Record record = At(at);
    if (!LooksLate(record) || record.captured_length > rules_.max_length) return false;
    at += record.size;
  }
  return true;
}

// Real writers do produce odd headers, and clocks do jump. Such a header is believed if its length
// leads to another.
bool RecordChain::IsBelievable(size_t at, int64_t seconds_before) {
  const Record record = At(at);
  if (record.captured_length > rules_.max_length || record.size == 0 ||
      IsZeros(at, seconds_before) || IsReadLate(at)) {
    return false;
  }
  const uint32_t length = record.captured_length;
  const bool is_whole = length > 0 && length == record.wire_length;
  const bool is_near =
      seconds_before == kNoTime || IsNear(record.seconds, seconds_before, is_whole ? kYear : kDay);
  if (is_near && IsSound(record)) return true;
  const size_t end = at + record.size;
  // A damaged length can hit a later header by chance. The other length then leads to the next.
  const bool is_too_long = record.wire_length > 0 && record.wire_length < length &&
                           StartsChain(end - (length - record.wire_length), record.seconds);
  if (is_too_long) return false;
  if (IsEnd(end)) return is_near || length > 0;
  if (!Sees(end)) return input_.available() > end && (is_near || IsSound(record));
  const Record next = At(end);
  if (next.captured_length > rules_.max_length) return false;
  if (length == 0) {  // Any zeros in a payload look like this, so the times have to agree.
    // With a wire length it may be zeros and half a header, unless it has a date or its like
    // follows.
    if (record.wire_length > 0 && next.captured_length > 0 && !IsLink(record, next.seconds)) {
      return false;
    }
    if (!IsNear(next.seconds, record.seconds, kDay)) return is_near && IsSound(next);
    return IsLink(next, record.seconds) || (is_near && next.captured_length == 0);
  }
  if (!is_near) {
    return IsLink(next, seconds_before) || (IsSound(record) && IsSound(next)) ||
           StartsChain(at, seconds_before);
  }
  return IsLink(next, record.seconds) ||
         (rules_.has_dates && IsNear(next.seconds, record.seconds, kYear));
}

bool RecordChain::IsLink(const Record& record, int64_t seconds_before) const {
  if (IsSound(record)) return IsNear(record.seconds, seconds_before, kYear);
  // Where all headers are odd, only the date tells them from garbage, which is rich in small
  // numbers.
  constexpr int64_t kYear2001 = 1000000000;
  return rules_.has_dates && record.seconds >= kYear2001 && record.size != 0 &&
         record.captured_length <= rules_.max_length &&
         IsNear(record.seconds, seconds_before, kDay);
}

// The last packet's time may itself be damaged, so it only decides how long the chain must be.
bool RecordChain::StartsChain(size_t at, int64_t seconds_before) {
  if (!Sees(at)) return false;
  const Record first = At(at);
  // Nothing comes before the first link, so an odd one has to match the last packet's date.
  int64_t seconds = IsSound(first) || seconds_before == kNoTime ? first.seconds : seconds_before;
  if (!IsLink(first, seconds)) return false;
  const bool is_near = seconds_before == kNoTime || IsNear(first.seconds, seconds_before, kYear);
  const size_t start = at;
  // A last packet on its own convinces by a date, or by two lengths that agree.
  const bool stands_alone = rules_.has_dates || first.captured_length == first.wire_length;
  const int enough_at_end = is_near && stands_alone ? 1 : 2;
  for (int links = 0; links < (is_near ? kShortChain : kLongChain); ++links) {
    if (links > 0 && IsEnd(at)) return links >= enough_at_end && !IsReadLate(start);
    if (!Sees(at)) return links > enough_at_end && !IsReadLate(start);
    const Record record = At(at);
    if (!IsLink(record, seconds)) return false;
    seconds = record.seconds;
    at += record.size;
  }
  return !IsReadLate(start);
}

// Whether the front record, behind which no header follows, is shorter than it says. A chain that
// breaks off within it does not show that: a packet may carry a piece of another capture.
bool RecordChain::RunsIntoNext(size_t size) {
  for (size_t at = 1; at < size; ++at) {
    if (!StartsChain(at, last_seconds_)) continue;
    for (int64_t seconds = At(at).seconds; Sees(at) && IsLink(At(at), seconds);) {
      if (at >= size) return true;
      seconds = At(at).seconds;
      at += At(at).size;
      if (IsEnd(at)) return true;
    }
  }
  return false;
}

}  // namespace tfext::capture
