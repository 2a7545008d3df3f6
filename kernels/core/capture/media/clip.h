#ifndef KERNELS_CORE_CAPTURE_MEDIA_CLIP_H_
#define KERNELS_CORE_CAPTURE_MEDIA_CLIP_H_

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "kernels/core/capture/media/audio_payloads.h"

namespace tfext::capture {

// A row holds no more. That is over two hours at 8 kHz.
constexpr int64_t kMaxClipSamples = int64_t{1} << 26U;

// Positions are far smaller, so that sums and products of restored ones cannot overflow.
constexpr bool IsPosition(int64_t position) {
  constexpr int64_t kLimit = int64_t{1} << 52U;
  return position > -kLimit && position < kLimit;
}

// Runs of received samples, by position. They do not overlap. Silence takes no memory.
using Pieces =
    std::map<int64_t, Samples, std::less<>, Recycling<std::pair<const int64_t, Samples>>>;

inline int64_t EndOf(const Pieces::value_type& piece) {
  return piece.first + static_cast<int64_t>(piece.second.size());
}

inline bool LieWithin(const Pieces& pieces, int64_t from, int64_t to) {
  for (const auto& piece : pieces) {
    if (piece.first < from || piece.first > to || EndOf(piece) > to) return false;
    from = EndOf(piece);
  }
  return true;
}

// The first piece that ends behind the position.
inline Pieces::const_iterator FirstReaching(const Pieces& pieces, int64_t position) {
  const auto next = pieces.upper_bound(position);
  return next != pieces.begin() && EndOf(*std::prev(next)) > position ? std::prev(next) : next;
}

// Adds those of the samples at `position` that lie in [from, to) and whose place is free, and
// returns how many they are.
inline int64_t Insert(int64_t position, const Samples& samples, int64_t from, int64_t to,
                      Pieces* pieces) {
  from = std::max(from, position);
  to = std::min(to, position + static_cast<int64_t>(samples.size()));
  int64_t added = 0;
  for (auto next = FirstReaching(*pieces, from); from < to;) {
    const int64_t stop = next == pieces->end() ? to : std::min(to, next->first);
    if (from < stop) {
      pieces->emplace_hint(
          next, from,
          Samples(samples.begin() + (from - position), samples.begin() + (stop - position)));
      added += stop - from;
    }
    from = next == pieces->end() ? to : EndOf(*next++);
  }
  return added;
}

// A stretch of audio. Its positions count from its own start.
struct Clip {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.start_ns, self.length, self.pieces, self.dtmf);
    archive.Since(2, self.second_channel);
    // The longest chunk at the highest rate is less.
    archive.Require(self.length >= 0 && self.length <= 4 * kMaxClipSamples &&
                    LieWithin(self.pieces, 0, self.length) &&
                    LieWithin(self.second_channel, 0, self.length));
  }

  int64_t start_ns = 0;
  int64_t length = 0;
  Pieces pieces;
  std::string dtmf;
  // The callee's, in a clip of a whole call.
  Pieces second_channel;
  // Of each key in `dtmf`. Only a mix needs them, so they are not saved.
  std::vector<int64_t> key_positions;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_CLIP_H_
