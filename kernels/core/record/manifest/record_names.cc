#include "kernels/core/record/manifest/record_names.h"

#include <map>
#include <utility>

namespace tfext::record {
namespace {

// What a folder's manifest says, if it has one.
struct Folder {
  Status Read(const io::FileSystem& files, const std::string& path) {
    std::optional<Manifest> read;
    TFEXT_RETURN_IF_ERROR(ReadManifest(files, io::JoinPath(path, kManifestName), &read));
    if (!read) return {};
    manifest = std::make_shared<const Manifest>(std::move(*read));
    for (const Manifest::Part& part : manifest->files) parts[part.name] = &part;
    return {};
  }

  std::shared_ptr<const Manifest> manifest;
  std::map<std::string, const Manifest::Part*> parts;
};

Status CheckFinished(const io::FileSystem& files, const std::string& folder) {
  if (files.Kind(io::JoinPath(folder, kStagingName)) == io::PathKind::kMissing) return {};
  return DataLoss(folder, ": the dataset is unfinished: its writer has died or is still at work,",
                  " or merge_records has not been called");
}

}  // namespace

Status ResolveRecordNames(const io::FileSystem& files, const std::vector<std::string>& names,
                          const io::Recognizer& recognize, std::vector<NamedFile>* found) {
  std::map<std::string, Folder> folders;
  const auto add = [&](const std::string& match) -> Status {
    const bool is_directory = files.Kind(match) == io::PathKind::kDirectory;
    const std::string path = is_directory ? match : io::FolderOf(match);
    const auto [known, is_new] = folders.try_emplace(path);
    Folder& folder = known->second;
    if (is_new) TFEXT_RETURN_IF_ERROR(folder.Read(files, path));
    const std::string name = io::BaseName(match);
    if (folder.manifest != nullptr && (is_directory || name == kManifestName)) {
      for (const Manifest::Part& part : folder.manifest->files) {
        found->push_back({io::JoinPath(path, part.name), folder.manifest, &part});
      }
    } else if (const auto part = folder.parts.find(name); part != folder.parts.end()) {
      found->push_back({match, folder.manifest, part->second});
    } else {
      TFEXT_RETURN_IF_ERROR(CheckFinished(files, path));
      std::vector<std::string> paths = {match};
      if (is_directory) TFEXT_RETURN_IF_ERROR(io::ListDataFiles(files, match, recognize, &paths));
      for (const std::string& unlisted : paths) found->push_back({unlisted, nullptr, nullptr});
    }
    return {};
  };
  std::vector<std::string> matches;
  for (const std::string& name : names) {
    TFEXT_RETURN_IF_ERROR(io::MatchPattern(files, name, recognize, &matches));
    for (const std::string& match : matches) TFEXT_RETURN_IF_ERROR(add(match));
  }
  return {};
}

}  // namespace tfext::record
