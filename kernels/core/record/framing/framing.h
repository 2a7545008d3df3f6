// A TFRecord is a 64-bit length, the length's masked CRC, the payload, and the payload's.

#ifndef KERNELS_CORE_RECORD_FRAMING_FRAMING_H_
#define KERNELS_CORE_RECORD_FRAMING_FRAMING_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/crc32c.h"

namespace tfext::record {

constexpr size_t kRecordHeaderSize = 12;
constexpr size_t kRecordFooterSize = 4;
constexpr size_t kRecordOverhead = kRecordHeaderSize + kRecordFooterSize;
// No protocol buffer can be larger.
constexpr uint64_t kMaxRecordBytes = INT32_MAX;

inline uint32_t Masked(uint32_t crc) { return (crc >> 15U | crc << 17U) + 0xa282ead8U; }
inline uint32_t MaskedCrc(std::string_view bytes) { return Masked(Crc32c(bytes)); }

// The payload's length, if the header's checksum holds.
inline std::optional<uint64_t> CheckedLength(const char* header) {
  if (MaskedCrc({header, 8}) != Load<uint32_t>(header + 8)) return std::nullopt;
  return Load<uint64_t>(header);
}

// Whether a payload matches the checksum that follows it in memory.
inline bool PayloadIsIntact(std::string_view payload) {
  return MaskedCrc(payload) == Load<uint32_t>(payload.data() + payload.size());
}

// The length in a header that has exactly one flipped bit.
std::optional<uint64_t> RepairedLength(const char* header);

// Whether a file starts with a record header, at most one bit off. This overrides magic numbers,
// since a length can look like one.
bool StartsWithRecord(std::string_view head);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_FRAMING_FRAMING_H_
