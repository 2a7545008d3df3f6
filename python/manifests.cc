#include <map>

#include "kernels/core/capture/container/capture_reader.h"
#include "kernels/core/record/framing/record_reader.h"
#include "kernels/core/record/manifest/record_names.h"
#include "python/binding.h"

namespace tfext {
namespace {

py::object ReadManifestAt(const std::string& path) {
  std::optional<record::Manifest> manifest;
  RunUnlocked([&] { return record::ReadManifest(PythonFileSystems(), path, &manifest); });
  return manifest ? FromValue(manifest->ToValue()) : py::none();
}

py::bytes EncodeManifest(py::handle document) {
  record::Manifest manifest;
  Check(record::Manifest::FromValue(ToValue(document), &manifest));
  return manifest.Encode();
}

// The command line finds captures this way too.
bool IsDataFile(const io::FileSystem& files, const std::string& path) {
  return capture::IsCapture(files, path) || record::IsRecordFile(files, path);
}

py::list ResolveRecords(const std::vector<std::string>& names) {
  std::vector<record::NamedFile> files;
  RunUnlocked(
      [&] { return record::ResolveRecordNames(PythonFileSystems(), names, IsDataFile, &files); });
  std::map<const record::Manifest*, py::object> schemas;
  py::list found;
  for (const auto& [path, manifest, part] : files) {
    if (manifest == nullptr) {
      found.append(py::make_tuple(Text(path), py::none(), py::none(), py::none()));
      continue;
    }
    py::object& schema = schemas[manifest.get()];
    if (!schema) schema = FromValue(manifest->schema);
    found.append(py::make_tuple(Text(path), part->records, part->bytes, schema));
  }
  return found;
}

}  // namespace

void BindManifests(py::module_& module) {
  module.attr("MANIFEST_NAME") = record::kManifestName;
  module.attr("STAGING_NAME") = record::kStagingName;
  module.def("read_manifest", ReadManifestAt);
  module.def("encode_manifest", EncodeManifest);
  module.def("resolve_records", ResolveRecords);
}

}  // namespace tfext
