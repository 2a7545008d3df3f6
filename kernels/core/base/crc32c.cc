#include "kernels/core/base/crc32c.h"

#include <array>

#include "kernels/core/base/bytes.h"

#ifdef __x86_64__
#include <nmmintrin.h>
#endif

namespace tfext {
namespace {

using Table = std::array<uint32_t, 256>;

// tables[k][b] is the register after byte b and then k zero bytes.
constexpr std::array<Table, 8> MakeTables() {
  constexpr uint32_t kPolynomial = 0x82f63b78;
  std::array<Table, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t state = byte;
    for (Table& table : tables) {
      for (int bit = 0; bit < 8; ++bit) state = (state >> 1U) ^ ((state & 1U) * kPolynomial);
      table[byte] = state;
    }
  }
  return tables;
}

constexpr std::array<Table, 8> kTables = MakeTables();

#ifdef __x86_64__

// The instruction takes three cycles but can start every cycle, so three lanes run side by
// side. A lane's result is then moved past the lanes after it, as if through zero bytes.
template <size_t kLane>
class LaneShift {
 public:
  [[gnu::target("sse4.2")]] LaneShift() {
    for (uint32_t i = 0; i < 4 * 256; ++i) {
      uint64_t state = uint64_t{i % 256} << (8 * (i / 256));
      for (size_t at = 0; at < kLane; at += 8) state = _mm_crc32_u64(state, 0);
      tables_[i / 256][i % 256] = static_cast<uint32_t>(state);
    }
  }

  uint64_t operator()(uint64_t state) const {
    return tables_[0][state & 255U] ^ tables_[1][state >> 8U & 255U] ^
           tables_[2][state >> 16U & 255U] ^ tables_[3][state >> 24U & 255U];
  }

 private:
  std::array<Table, 4> tables_{};
};

// Takes as many groups of three lanes as there are from the front of `*bytes`.
template <size_t kLane>
[[gnu::target("sse4.2")]] uint64_t TakeLanes(std::string_view* bytes, uint64_t state) {
  static const LaneShift<kLane> shift;
  for (; bytes->size() >= 3 * kLane; bytes->remove_prefix(3 * kLane)) {
    const char* const at = bytes->data();
    uint64_t second = 0;
    uint64_t third = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < kLane; i += 8) {
      state = _mm_crc32_u64(state, Load<uint64_t>(at + i));
      second = _mm_crc32_u64(second, Load<uint64_t>(at + kLane + i));
      third = _mm_crc32_u64(third, Load<uint64_t>(at + 2 * kLane + i));
    }
    state = shift(shift(state) ^ second) ^ third;
  }
  return state;
}

[[gnu::target("sse4.2")]] uint32_t HardwareCrc32c(std::string_view bytes, uint32_t previous) {
  constexpr size_t kLongLane = 1024;
  constexpr size_t kShortLane = 128;
  uint64_t state = ~previous;
  if (bytes.size() >= 3 * kLongLane) state = TakeLanes<kLongLane>(&bytes, state);
  if (bytes.size() >= 3 * kShortLane) state = TakeLanes<kShortLane>(&bytes, state);
  const char* at = bytes.data();
  size_t left = bytes.size();
  for (; left >= 8; left -= 8, at += 8) state = _mm_crc32_u64(state, Load<uint64_t>(at));
  auto narrow = static_cast<uint32_t>(state);
  for (; left > 0; --left, ++at) narrow = _mm_crc32_u8(narrow, Load<uint8_t>(at));
  return ~narrow;
}

#endif  // __x86_64__

}  // namespace

uint32_t PortableCrc32c(std::string_view bytes, uint32_t previous) {
  uint32_t state = ~previous;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const uint64_t word = Load<uint64_t>(&bytes[0]) ^ state;
    state = 0;
    for (size_t i = 0; i < 8; ++i) state ^= kTables[7 - i][word >> (8 * i) & 255U];
  }
  for (const char byte : bytes) {
    state = (state >> 8U) ^ kTables[0][(state ^ static_cast<uint8_t>(byte)) & 255U];
  }
  return ~state;
}

uint32_t Crc32c(std::string_view bytes, uint32_t previous) {
#ifdef __x86_64__
  static const bool has_instruction = __builtin_cpu_supports("sse4.2");
  if (has_instruction) return HardwareCrc32c(bytes, previous);
#endif
  return PortableCrc32c(bytes, previous);
}

}  // namespace tfext
