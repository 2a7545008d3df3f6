#include "kernels/core/io/subfolders.h"

#include <algorithm>

#include "kernels/core/base/bytes.h"

namespace tfext::io {
namespace {

constexpr size_t kNowhere = std::string::npos;

// A pattern that matches only this path.
std::string Escaped(const std::string& path) {
  std::string pattern;
  for (const char c : path) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') pattern += '\\';
    pattern += c;
  }
  return pattern;
}

Status GlobBelow(const FileSystem& files, const std::string& folder, const std::string& rest,
                 int depth, std::vector<std::string>* paths) {
  constexpr int kMaxDepth = 32;
  if (depth > kMaxDepth) {
    return InvalidArgument(folder, ": folders are nested more than ", kMaxDepth,
                           " deep; does a link lead back up?");
  }
  std::vector<std::string> found;
  TFEXT_RETURN_IF_ERROR(GlobDeeply(files, JoinPath(Escaped(folder), rest), &found));
  for (std::string& path : found) {
    if (files.Kind(path) != PathKind::kDirectory) paths->push_back(std::move(path));
  }
  std::vector<std::string> names;
  TFEXT_RETURN_IF_ERROR(files.List(folder, &names));
  for (const std::string& name : names) {
    const std::string path = JoinPath(folder, name);
    const bool is_aside = name[0] == '.' || (name[0] == '_' && !IsNamedLikePartition(name));
    if (is_aside || files.Kind(path) != PathKind::kDirectory) continue;
    TFEXT_RETURN_IF_ERROR(GlobBelow(files, path, rest, depth + 1, paths));
  }
  return {};
}

}  // namespace

Status GlobDeeply(const FileSystem& files, const std::string& pattern,
                  std::vector<std::string>* paths) {
  const size_t stars = (pattern + "/").find("/**/");
  if (stars == kNowhere) return files.Glob(pattern, paths);
  const std::string top = pattern.substr(0, std::max<size_t>(stars, 1));
  const std::string rest = stars + 4 < pattern.size() ? pattern.substr(stars + 4) : "*";
  std::vector<std::string> folders = {top};
  if (files.Kind(top) != PathKind::kDirectory) TFEXT_RETURN_IF_ERROR(files.Glob(top, &folders));
  for (const std::string& folder : folders) {
    if (files.Kind(folder) != PathKind::kDirectory) continue;
    TFEXT_RETURN_IF_ERROR(GlobBelow(files, folder, rest, 0, paths));
  }
  std::sort(paths->begin(), paths->end());
  paths->erase(std::unique(paths->begin(), paths->end()), paths->end());
  return {};
}

bool IsNamedLikePartition(const std::string& name) {
  const size_t equals = name.find('=');
  return equals != kNowhere && equals > 0 && name[0] != '.';
}

std::vector<std::pair<std::string, std::string>> PartitionsOf(const std::string& path) {
  // Only those right above the file, so that the data can move.
  std::vector<std::pair<std::string, std::string>> partitions;
  for (std::string folder = FolderOf(path); !folder.empty(); folder = FolderOf(folder)) {
    folder.pop_back();
    const std::string name = BaseName(folder);
    if (!IsNamedLikePartition(name)) break;
    partitions.emplace_back(name.substr(0, name.find('=')), name.substr(name.find('=') + 1));
  }
  return partitions;
}

}  // namespace tfext::io
