// The manifest of a record directory. docs/formats.md specifies it.

#ifndef KERNELS_CORE_RECORD_MANIFEST_MANIFEST_H_
#define KERNELS_CORE_RECORD_MANIFEST_MANIFEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/base/value.h"
#include "kernels/core/io/file.h"

namespace tfext::record {

inline constexpr char kManifestName[] = "manifest.json";
// The folder in which writers work.
inline constexpr char kStagingName[] = ".unfinished";

// The files of a dataset, in order, and the schema that reads all their records.
struct Manifest {
  struct Part {
    std::string name;
    int64_t records = 0;
    int64_t bytes = 0;
    // Empty for none.
    std::string compression;
  };

  // Reads and checks a manifest's `schema` and `files`.
  static Status FromValue(const Value& document, Manifest* manifest);
  // The whole document.
  Value ToValue() const;
  std::string Encode() const;

  // For each key a dict of `dtype`, `shape` and `encoding`.
  Value schema;
  std::vector<Part> files;
};

// Leaves `*manifest` empty if there is no file at `path`, or it is another program's.
Status ReadManifest(const io::FileSystem& files, const std::string& path,
                    std::optional<Manifest>* manifest);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_MANIFEST_MANIFEST_H_
