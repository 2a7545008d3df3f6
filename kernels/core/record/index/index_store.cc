#include "kernels/core/record/index/index_store.h"

#include <sys/stat.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <utility>
#include <vector>

#include "kernels/core/base/crc32c.h"
#include "kernels/core/io/output_file.h"

namespace tfext::record {
namespace {

// Empty if the user has no home.
std::string IndexPathInCache(const std::string& path) {
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  const char* const home = std::getenv("HOME");
  std::string folder;
  if (cache != nullptr && *cache != '\0') {
    folder = cache;
  } else if (home != nullptr && *home != '\0') {
    folder = io::JoinPath(home, ".cache");
  } else {
    return "";
  }
  char real[PATH_MAX];
  const std::string full =
      !io::IsUrl(path) && realpath(path.c_str(), real) != nullptr ? real : path;
  // Names may collide: an index says which file it is for.
  return Cat(folder, "/tensorflow-ext/indexes/", io::BaseName(full).substr(0, 200), ".",
             Crc32c(full), ".index");
}

// Root could write anywhere, but a directory without write bits is meant to be left alone.
bool IsInWritableFolder(const std::string& path) {
  struct stat facts{};
  return !io::IsUrl(path) && stat((io::FolderOf(path) + ".").c_str(), &facts) == 0 &&
         (facts.st_mode & 0222U) != 0;
}

Status MakeFoldersFor(const std::string& path) {
  for (size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
    const std::string folder = path.substr(0, end);
    if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) return SystemError(folder);
  }
  return {};
}

}  // namespace

Status FindIndex(const io::FileSystem& files, const std::string& path, const std::string& given,
                 FoundIndex* found) {
  *found = {};
  std::unique_ptr<io::File> file;
  TFEXT_RETURN_IF_ERROR(files.Open(path, &file));
  std::vector<std::string> locations = {given};
  if (given.empty()) {
    const std::string name = io::BaseName(path);
    locations = {IndexPathBeside(path), IndexPathInCache(path), path + ".idx",
                 Cat(io::FolderOf(path), name.substr(0, name.rfind('.')), ".idx")};
  }
  std::string bytes;
  for (const std::string& location : locations) {
    Status status = io::ReadWholeFile(files, location, &bytes);
    if (!status.ok() && !given.empty()) return status;
    if (!status.ok()) continue;
    TFEXT_RETURN_IF_ERROR(DecodeIndex(bytes, *file, &found->index).Within(location, ": "));
    if (found->index || EndsWith(location, ".index")) found->location = location;
    if (found->index) return {};
  }
  if (given.empty()) return {};
  return FailedPrecondition(given, ": the index is stale or damaged: it does not describe ", path);
}

Status WriteIndex(const std::string& location, const RecordIndex& index) {
  io::OutputFile file;
  TFEXT_RETURN_IF_ERROR(file.Open(location));
  TFEXT_RETURN_IF_ERROR(file.Write(EncodeIndex(index)));
  return file.Commit();
}

Status StoreIndex(const std::string& path, const RecordIndex& index, std::string* location) {
  *location = IndexPathBeside(path);
  if (IsInWritableFolder(path) && WriteIndex(*location, index).ok()) return {};
  *location = IndexPathInCache(path);
  if (location->empty()) return FailedPrecondition("neither XDG_CACHE_HOME nor HOME is set");
  TFEXT_RETURN_IF_ERROR(MakeFoldersFor(*location));
  return WriteIndex(*location, index);
}

Status FindOrBuildIndex(const io::FileSystem& files, const std::string& path,
                        const std::string& given, const io::Progress& progress, Reporter* reporter,
                        RecordIndex* index) {
  FoundIndex found;
  TFEXT_RETURN_IF_ERROR(FindIndex(files, path, given, &found));
  if (found.index) {
    *index = std::move(*found.index);
    return {};
  }
  TFEXT_RETURN_IF_ERROR(BuildIndex(files, path, progress, index));
  if (!index->damage.ok()) return {};
  std::string location;
  if (const Status status = StoreIndex(path, *index, &location); !status.ok()) {
    reporter->Warn(Cat("the index of ", path,
                       " cannot be stored, so each use scans the file: ", status.message()));
  }
  return {};
}

}  // namespace tfext::record
