#ifndef KERNELS_CORE_CAPTURE_CAPTURE_READER_H_
#define KERNELS_CORE_CAPTURE_CAPTURE_READER_H_

#include <memory>
#include <string>

#include "kernels/core/base/file.h"
#include "kernels/core/base/input_stream.h"
#include "kernels/core/capture/container.h"
#include "kernels/core/capture/packet.h"

namespace tfext {

// Reads one capture, whatever its format and compression.
class CaptureReader {
 public:
  CaptureReader() = default;
  CaptureReader(const CaptureReader&) = delete;
  CaptureReader& operator=(const CaptureReader&) = delete;

  // The other methods need this to have succeeded.
  Status Open(const FileSystem& files, const std::string& path, Progress progress = nullptr);

  Step Next(Packet* packet, Status* fault) { return container_->Next(packet, fault); }

  void Save(std::string* state) const;
  Status Restore(Cursor* state);

  const char* format() const { return container_->name(); }
  const InputStream& input() const { return input_; }

 private:
  InputStream input_;
  std::unique_ptr<Container> container_;
};

// Whether the file, once decompressed, starts with a capture's magic number.
bool IsCapture(const FileSystem& files, const std::string& path);

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_CAPTURE_READER_H_
