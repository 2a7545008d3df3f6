#ifndef KERNELS_CORE_RECORD_MANIFEST_RECORD_NAMES_H_
#define KERNELS_CORE_RECORD_MANIFEST_RECORD_NAMES_H_

#include <memory>
#include <string>
#include <vector>

#include "kernels/core/io/paths.h"
#include "kernels/core/record/manifest/manifest.h"

namespace tfext::record {

// A file, and the manifest that lists it, if one does.
struct NamedFile {
  std::string path;
  std::shared_ptr<const Manifest> manifest;
  // Points into the manifest.
  const Manifest::Part* part = nullptr;
};

// Finds the files that paths, patterns and directories stand for. A directory with a manifest
// stands for the parts that it lists. Other files are refused while a writer is at work there.
Status ResolveRecordNames(const io::FileSystem& files, const std::vector<std::string>& names,
                          const io::Recognizer& recognize, std::vector<NamedFile>* found);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_MANIFEST_RECORD_NAMES_H_
