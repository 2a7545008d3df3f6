#include "kernels/core/record/framing/framing.h"

namespace tfext::record {

std::optional<uint64_t> RepairedLength(const char* header) {
  uint8_t copy[kRecordHeaderSize];
  for (size_t bit = 0; bit < 8 * kRecordHeaderSize; ++bit) {
    std::memcpy(copy, header, sizeof copy);
    copy[bit / 8] ^= 1U << (bit % 8);
    const std::optional<uint64_t> length = CheckedLength(reinterpret_cast<const char*>(copy));
    if (length && *length <= kMaxRecordBytes) return length;
  }
  return std::nullopt;
}

bool StartsWithRecord(std::string_view head) {
  return head.size() >= kRecordHeaderSize && (CheckedLength(&head[0]) || RepairedLength(&head[0]));
}

}  // namespace tfext::record
