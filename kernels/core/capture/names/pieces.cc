#include "kernels/core/capture/names/pieces.h"

#include <algorithm>
#include <iterator>

namespace tfext::capture {
namespace {

constexpr size_t kRunOverhead = 96;

int64_t EndOf(const std::pair<const int32_t, std::string>& run) {
  return run.first + static_cast<int64_t>(run.second.size());
}

}  // namespace

void Pieces::Add(int32_t offset, std::string_view bytes) {
  bytes = bytes.substr(0, kMaxMessageBytes - std::min(size(), kMaxMessageBytes));
  if (bytes.empty()) return;
  auto next = runs_.upper_bound(offset);
  const bool continues = next != runs_.begin() && EndOf(*std::prev(next)) >= offset;
  auto& run = continues ? *std::prev(next) : *runs_.emplace_hint(next, offset, "");
  run.second += bytes.substr(std::min<size_t>(EndOf(run) - offset, bytes.size()));
  for (; next != runs_.end() && next->first <= EndOf(run); next = runs_.erase(next)) {
    run.second.replace(int64_t{next->first} - run.first, next->second.size(), next->second);
  }
}

std::string_view Pieces::From(int32_t offset) const {
  const auto next = runs_.upper_bound(offset);
  if (next == runs_.begin() || EndOf(*std::prev(next)) <= offset) return {};
  const auto& [start, bytes] = *std::prev(next);
  return std::string_view(bytes).substr(int64_t{offset} - start);
}

size_t Pieces::size() const {
  size_t size = 0;
  for (const auto& run : runs_) size += kRunOverhead + run.second.size();
  return size;
}

}  // namespace tfext::capture
