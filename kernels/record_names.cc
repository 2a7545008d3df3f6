#include "kernels/record_names.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

// jsoncpp, as TensorFlow ships and exports it.
#include "include/json/json.h"
#include "kernels/core/base/paths.h"
#include "kernels/core/record/record_reader.h"

namespace tfext {
namespace {

constexpr char kFormat[] = "tensorflow-ext-records";
constexpr int kManifestVersion = 1;

// A file's name and its number of records.
using Parts = std::vector<std::pair<std::string, int64_t>>;

// Leaves `*parts` empty if the folder has no manifest of ours.
Status ReadManifest(const FileSystem& files, const std::string& folder,
                    std::optional<Parts>* parts) {
  const std::string path = JoinPath(folder, "manifest.json");
  if (files.Kind(path) != PathKind::kFile) return {};
  std::string text;
  TFEXT_RETURN_IF_ERROR(ReadWholeFile(files, path, &text));
  // Another program's need not be JSON at all, and ours may be cut before its name.
  const std::string opening = Cat("{\n \"format\": \"", kFormat);
  if (text.find(kFormat) == std::string::npos && !StartsWith(opening, text)) return {};
  try {
    Json::Value manifest;
    if (!Json::Reader().parse(text, manifest, /*collectComments=*/false)) {
      return DataLoss(path, ": the manifest is damaged: it is not JSON");
    }
    if (!manifest.isObject() || manifest["format"] != kFormat) return {};
    if (manifest["version"].asInt() > kManifestVersion) {
      return FailedPrecondition(path, ": the manifest has version ", manifest["version"].asInt(),
                                ", and this release of tensorflow-ext reads version ",
                                kManifestVersion, "; upgrade it");
    }
    if (!manifest["files"].isArray()) return DataLoss(path, ": the manifest lists no files");
    parts->emplace();
    for (const Json::Value& part : manifest["files"]) {
      (*parts)->emplace_back(BaseName(part["name"].asString()), part["records"].asInt64());
    }
  } catch (const std::exception& error) {
    return DataLoss(path, ": the manifest is damaged: ", error.what());
  }
  return {};
}

Status CheckFinished(const FileSystem& files, const std::string& folder) {
  if (files.Kind(JoinPath(folder, ".unfinished")) == PathKind::kMissing) return {};
  return DataLoss(folder, ": the dataset is unfinished: its writer has died or is still at work,",
                  " or merge_records has not been called");
}

}  // namespace

Status ResolveRecordNames(const std::vector<std::string>& names, RecordFiles* resolved) {
  const FileSystem& files = *resolved->files;
  const auto add = [resolved](const std::string& path, int64_t count) {
    resolved->paths.push_back(path);
    resolved->counts.push_back(std::max(count, kUnknownCount));
    resolved->index_paths.emplace_back();
  };
  std::map<std::string, std::optional<Parts>> manifests;
  std::vector<std::string> matches;
  for (const std::string& name : names) {
    TFEXT_RETURN_IF_ERROR(MatchPattern(files, name, IsRecordFile, &matches));
    for (const std::string& match : matches) {
      const bool is_directory = files.Kind(match) == PathKind::kDirectory;
      const std::string folder = is_directory ? match : FolderOf(match);
      const auto [known, is_new] = manifests.try_emplace(folder);
      if (is_new) TFEXT_RETURN_IF_ERROR(ReadManifest(files, folder, &known->second));
      bool listed = is_directory && known->second;
      for (const auto& [part, count] : known->second ? *known->second : Parts()) {
        if (!is_directory && part != BaseName(match)) continue;
        add(JoinPath(folder, part), count);
        listed = true;
      }
      if (listed) continue;
      TFEXT_RETURN_IF_ERROR(CheckFinished(files, folder));
      std::vector<std::string> paths = {match};
      if (is_directory) TFEXT_RETURN_IF_ERROR(ListDataFiles(files, match, IsRecordFile, &paths));
      for (const std::string& path : paths) add(path, kUnknownCount);
    }
  }
  return {};
}

}  // namespace tfext
