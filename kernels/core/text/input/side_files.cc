#include "kernels/core/text/input/side_files.h"

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "kernels/core/base/bytes.h"

namespace tfext::text {
namespace {

constexpr std::string_view kSideEndings[] = {".query", ".weight",      ".init", ".position",
                                             ".group", ".base_margin", ".bin"};
constexpr std::string_view kCompressedEndings[] = {".gz", ".zst", ".xz", ".bz2", ".lz4"};

template <size_t kCount>
std::string_view Without(const std::string_view (&endings)[kCount], std::string_view path) {
  for (const std::string_view ending : endings) {
    if (EndsWith(path, ending)) return path.substr(0, path.size() - ending.size());
  }
  return path;
}

}  // namespace

void LeaveOutSideFiles(std::vector<std::string>* paths, Reporter* reporter) {
  std::unordered_set<std::string> names;
  for (const std::string& path : *paths) names.emplace(Without(kCompressedEndings, path));
  const auto side = std::stable_partition(paths->begin(), paths->end(), [&](const auto& path) {
    const std::string_view name = Without(kCompressedEndings, path);
    const std::string data(Without(kSideEndings, name));
    return data == name || names.count(data) == 0;
  });
  if (side == paths->end()) return;
  const auto others = paths->end() - side - 1;
  reporter->Warn(Cat(*side, others > 0 ? Cat(" and ", others, " more") : "",
                     ": left out, since LightGBM and XGBoost keep groups and weights under such"
                     " names, not rows"));
  paths->erase(side, paths->end());
}

}  // namespace tfext::text
