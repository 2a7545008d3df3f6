#include "kernels/core/io/paths.h"

#include <algorithm>
#include <cerrno>

#include "kernels/core/base/bytes.h"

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

Status Sorted(std::vector<std::string>* paths, const std::string& complaint) {
  if (paths->empty()) return {Code::kNotFound, complaint, ENOENT};
  std::sort(paths->begin(), paths->end());
  return {};
}

}  // namespace

Status MatchPattern(const FileSystem& files, const std::string& pattern,
                    const Recognizer& recognize, std::vector<std::string>* paths) {
  paths->clear();
  if (files.Kind(pattern) != PathKind::kMissing) {
    paths->push_back(pattern);
    return {};
  }
  std::vector<std::string> matches;
  TFEXT_RETURN_IF_ERROR(files.Glob(pattern, &matches));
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
