#ifndef KERNELS_CORE_CAPTURE_CONTAINER_CAPTURE_READER_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_CAPTURE_READER_H_

#include <memory>
#include <string>
#include <vector>

#include "kernels/core/capture/container/container.h"
#include "kernels/core/capture/container/packet.h"
#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"

namespace tfext::capture {

// Reads one capture, whatever its format and compression.
class CaptureReader {
 public:
  CaptureReader() = default;
  CaptureReader(const CaptureReader&) = delete;
  CaptureReader& operator=(const CaptureReader&) = delete;

  // The other methods need this to have succeeded.
  Status Open(const io::FileSystem& files, const std::string& path,
              io::Progress progress = nullptr);

  void ReadAheadOn(const Workers& workers) { input_.ReadAheadOn(workers); }
  // Says that payloads will seldom be looked at. It changes only the speed.
  void ExpectHeadersOnly() { input_.ExpectHeadsOnly(container_->PacketSizeGuess()); }

  Step Next(Packet* packet, Status* fault) { return container_->Next(packet, fault); }

  // For a stream: whether Next() can answer at once, and the same after waiting.
  bool is_stream() const { return is_stream_; }
  bool HoldsPacket() const { return container_->BytesWanted() <= input_.available(); }
  bool AwaitPacket(Clock::time_point deadline);

  // So far, damaged ones included.
  int64_t packets() const { return container_->packets(); }

  void Save(std::string* state) const;
  Status Restore(Cursor* state);

  const char* format() const { return container_->name(); }
  const io::InputStream& input() const { return input_; }

 private:
  io::InputStream input_;
  std::unique_ptr<Container> container_;
  bool is_stream_ = false;
};

// Whether the file, once decompressed, starts with a capture's magic number.
bool IsCapture(const io::FileSystem& files, const std::string& path);

// Replaces each name by the captures that it stands for. It opens no stream.
Status ResolveCaptures(const io::FileSystem& files, std::vector<std::string>* names);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_CAPTURE_READER_H_
