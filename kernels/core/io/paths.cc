#include "kernels/core/io/paths.h"

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/io/subfolders.h"

namespace tfext::io {
namespace {

bool NamedLikeNote(const std::string& name) {
  for (const char* start : {"_", "README", "LICENSE"}) {
    if (StartsWith(name, start)) return true;
  }
  for (const char* end : {".json", ".idx", ".index", ".txt", ".md", ".csv", ".tsv", ".log", ".yaml",
                          ".yml", ".pbtxt", ".md5", ".sha256", ".py", ".ipynb", ".sh"}) {
    if (EndsWith(name, end)) return true;
  }
  return false;
}

bool IsData(const FileSystem& files, const std::string& path, const Recognizer& recognize) {
  const std::string name = BaseName(path);
  if (StartsWith(name, ".")) return false;
  return !NamedLikeNote(name) || recognize(files, path);
}

// A text that sorts as the path should: the numbers are padded to one width.
std::string SortKey(std::string_view path, bool every_number) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr size_t kWidth = 24;
  std::string key;
  while (!path.empty()) {
    const std::string_view text = path.substr(0, path.find_first_of(kDigits));
    path.remove_prefix(text.size());
    const std::string_view number = path.substr(0, path.find_first_not_of(kDigits));
    path.remove_prefix(number.size());
    key += text;
    const bool counts = every_number || EndsWith(text, ".pcap") || EndsWith(text, ".pcapng");
    if (counts && !number.empty()) key.append(kWidth - std::min(kWidth, number.size()), '0');
    key += number;
  }
  return key;
}

void Sort(bool every_number, std::vector<std::string>* paths) {
  std::vector<std::pair<std::string, std::string>> keyed;
  keyed.reserve(paths->size());
  for (const std::string& path : *paths) keyed.emplace_back(SortKey(path, every_number), path);
  std::sort(keyed.begin(), keyed.end());
  for (size_t i = 0; i < keyed.size(); ++i) (*paths)[i] = std::move(keyed[i].second);
}

Status Sorted(std::vector<std::string>* paths, const std::string& complaint) {
  if (paths->empty()) return {Code::kNotFound, complaint, ENOENT};
  Sort(/*every_number=*/false, paths);
  return {};
}

}  // namespace

void SortByNumber(std::vector<std::string>* paths) { Sort(/*every_number=*/true, paths); }

Status MatchPattern(const FileSystem& files, const std::string& pattern,
                    const Recognizer& recognize, std::vector<std::string>* paths) {
  paths->clear();
  if (files.Kind(pattern) != PathKind::kMissing) {
    paths->push_back(pattern);
    return {};
  }
  std::vector<std::string> matches;
  TFEXT_RETURN_IF_ERROR(GlobDeeply(files, pattern, &matches));
  const bool asks_for_hidden = StartsWith(BaseName(pattern), ".");
  for (const std::string& path : matches) {
    if (asks_for_hidden || IsData(files, path, recognize)) paths->push_back(path);
  }
  return Sorted(paths, Cat(pattern, matches.empty() ? ": no file has this name or matches it"
                                                    : ": matches no data file"));
}

Status ListDataFiles(const FileSystem& files, const std::string& directory,
                     const Recognizer& recognize, std::vector<std::string>* paths) {
  paths->clear();
  std::vector<std::string> names;
  TFEXT_RETURN_IF_ERROR(files.List(directory, &names));
  for (const std::string& name : names) {
    const std::string path = JoinPath(directory, name);
    // A dangling link stays in the list, so that reading reports it.
    if (IsData(files, path, recognize) && files.Kind(path) != PathKind::kDirectory) {
      paths->push_back(path);
    }
  }
  const bool has_files = !paths->empty();
  for (const std::string& name : names) {
    const std::string path = JoinPath(directory, name);
    if (has_files || !IsNamedLikePartition(name) || files.Kind(path) != PathKind::kDirectory) {
      continue;
    }
    std::vector<std::string> below;
    Status status = ListDataFiles(files, path, recognize, &below);
    if (!status.ok() && status.code() != Code::kNotFound) return status;
    paths->insert(paths->end(), below.begin(), below.end());
  }
  return Sorted(paths, Cat(directory, ": the directory holds no data file"));
}

Status ResolvePaths(const FileSystem& files, const Recognizer& recognize,
                    std::vector<std::string>* names) {
  std::vector<std::string> resolved;
  std::vector<std::string> matches;
  for (const std::string& name : *names) {
    TFEXT_RETURN_IF_ERROR(MatchPattern(files, name, recognize, &matches));
    for (const std::string& match : matches) {
      std::vector<std::string> paths = {match};
      if (files.Kind(match) == PathKind::kDirectory) {
        TFEXT_RETURN_IF_ERROR(ListDataFiles(files, match, recognize, &paths));
      }
      resolved.insert(resolved.end(), paths.begin(), paths.end());
    }
  }
  names->swap(resolved);
  return {};
}

}  // namespace tfext::io
