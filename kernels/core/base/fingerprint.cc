#include "kernels/core/base/fingerprint.h"

#include <utility>

namespace tfext::fingerprint {
namespace {

constexpr uint64_t kPrime1 = 0xb492b66fbe98f273U;

struct Pair {
  uint64_t low = 0;
  uint64_t high = 0;
};

uint64_t Word(const char* bytes) { return Load<uint64_t>(bytes); }

uint64_t OfFewerThan4(std::string_view text) {
  const uint64_t size = text.size();
  if (size == 0) return kOfEmpty;
  const auto byte = [text](size_t at) -> uint64_t { return static_cast<uint8_t>(text[at]); };
  return Fold((byte(0) + 256 * byte(size / 2)) * kPrime2 ^ (size + 4 * byte(size - 1)) * kPrime0) *
         kPrime2;
}

// Mixes four words into two.
Pair Stir(Pair front, Pair back, uint64_t salt) {
  return {RotateRight(front.low + front.high, 43) + RotateRight(back.low, 30) + back.high,
          front.low + RotateRight(front.high + salt, 18) + back.low};
}

uint64_t Of17To64(std::string_view text) {
  const char* const begin = &text[0];
  const char* const end = begin + text.size();
  const uint64_t factor = kPrime2 + 2 * text.size();
  const bool is_short = text.size() <= 32;
  const uint64_t lead = Word(begin) * (is_short ? kPrime1 : kPrime2);
  const Pair outer =
      Stir({lead, Word(begin + 8)}, {Word(end - 8) * factor, Word(end - 16) * kPrime2}, kPrime2);
  const uint64_t hash = Merge(outer.low, outer.high, factor);
  if (is_short) return hash;
  const Pair inner =
      Stir({Word(begin + 16) * factor, Word(begin + 24)},
           {(outer.low + Word(end - 32)) * factor, (hash + Word(end - 24)) * factor}, lead);
  return Merge(inner.low, inner.high, factor);
}

// Folds 32 bytes into a pair.
Pair Absorb(const char* bytes, Pair seed) {
  const uint64_t first = seed.low + Word(bytes);
  const uint64_t sum = first + Word(bytes + 8) + Word(bytes + 16);
  const uint64_t last = Word(bytes + 24);
  return {sum + last, RotateRight(seed.high + first + last, 21) + RotateRight(sum, 44) + first};
}

// The state for text of more than 64 bytes, which is taken in blocks of 64.
struct Blocks {
  void Add(const char* block, uint64_t factor, uint64_t weight) {
    x = RotateRight(x + y + front.low + Word(block + 8), 37) * factor ^ back.high * weight;
    y = RotateRight(y + front.high + Word(block + 48), 42) * factor + front.low * weight +
        Word(block + 40);
    z = RotateRight(z + back.low, 33) * factor;
    front = Absorb(block, {front.high * factor, x + back.low});
    back = Absorb(block + 32, {z + back.high, y + Word(block + 16)});
    std::swap(x, z);
  }

  uint64_t x = 81 * kPrime2;
  uint64_t y = 81 * kPrime1 + 113;
  uint64_t z = Fold(y * kPrime2 + 113) * kPrime2;
  Pair front;
  Pair back;
};

uint64_t OfMoreThan64(std::string_view text) {
  Blocks state;
  state.x += Word(&text[0]);
  for (size_t at = 0; at + 64 < text.size(); at += 64) state.Add(&text[at], kPrime1, 1);
  const uint64_t factor = kPrime1 + 2 * (state.z % 256);
  state.back.low += (text.size() - 1) % 64;
  state.front.low += state.back.low;
  state.back.low += state.front.low;
  // The last block overlaps the one before it.
  state.Add(&text[text.size() - 64], factor, 9);
  return Merge(Merge(state.front.low, state.back.low, factor) + Fold(state.y) * kPrime0 + state.z,
               Merge(state.front.high, state.back.high, factor) + state.x, factor);
}

}  // namespace

uint64_t OfOtherSizes(std::string_view text) {
  if (text.size() < 4) return OfFewerThan4(text);
  return text.size() <= 64 ? Of17To64(text) : OfMoreThan64(text);
}

}  // namespace tfext::fingerprint
