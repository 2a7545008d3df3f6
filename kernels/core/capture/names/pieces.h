#ifndef KERNELS_CORE_CAPTURE_NAMES_PIECES_H_
#define KERNELS_CORE_CAPTURE_NAMES_PIECES_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "kernels/core/capture/names/message.h"

namespace tfext::capture {

// Parts of a stream that arrive in any order. Where they overlap, the first to arrive counts.
class Pieces {
 public:
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.runs_);
  }

  // Keeps only as much of `bytes` as kMaxMessageBytes leaves room for.
  void Add(int32_t offset, std::string_view bytes);

  // What there is from `offset` up to the next hole.
  std::string_view From(int32_t offset) const;

  // The bytes held, and an allowance for each run of them.
  size_t size() const;

 private:
  // By offset. No two touch.
  std::map<int32_t, std::string> runs_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_NAMES_PIECES_H_
