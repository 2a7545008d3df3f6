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

class Merger;

// Reads one capture, whatever its format and compression, or several as if they were one.
class CaptureReader {
 public:
  CaptureReader();
  ~CaptureReader();
  CaptureReader(const CaptureReader&) = delete;
  CaptureReader& operator=(const CaptureReader&) = delete;

  // The other methods need this to have succeeded.
  Status Open(const io::FileSystem& files, const std::string& path,
              io::Progress progress = nullptr);
  // In place of Open(): reads all of `paths`, which must outlive the reader, in the order of time.
  Status OpenMerged(const io::FileSystem& files, const std::vector<std::string>& paths,
                    io::Progress progress = nullptr);

  void ReadAheadOn(const Workers& workers);
  // Has the threads that read ahead find the packets. With `new_digests`, NextRun() may then have
  // some. Without, it pays only if payloads will seldom be looked at.
  void StudyAhead(const NewDigests& new_digests = nullptr);

  Step Next(Packet* packet, Status* fault) {
    return merger_ ? NextMerged(packet, fault) : container_->Next(packet, fault);
  }

  // See Container::NextRun(). The digests are valid until the reader is used again.
  PacketRun NextRun(size_t most) {
    return input_.notes() != nullptr ? container_->NextRun(most) : PacketRun();
  }
  // Of the last packet or fault: its file, and that file's position among the merged ones, or 0.
  const std::string& path() const;
  int64_t merged_file() const { return merger_ ? MergedFile() : 0; }

  // For a stream: whether Next() can answer at once, and the same after waiting.
  bool is_stream() const { return is_stream_; }
  bool HoldsPacket() const { return container_->BytesWanted() <= input_.available(); }
  bool AwaitPacket(Clock::time_point deadline);

  // In that file so far, damaged ones included.
  int64_t packets() const;

  void Save(std::string* state) const;
  Status Restore(Cursor* state);
  // What the last Save() wrote. It grows with a pcapng's interfaces and with merged files.
  size_t saved_size() const { return saved_size_; }

  // These two are not for a merged reader.
  const char* format() const { return container_->name(); }
  const io::InputStream& input() const { return input_; }

 private:
  Step NextMerged(Packet* packet, Status* fault);
  int64_t MergedFile() const;

  io::InputStream input_;
  std::unique_ptr<Container> container_;
  std::unique_ptr<Merger> merger_;
  bool is_stream_ = false;
  bool studies_ahead_ = false;
  mutable size_t saved_size_ = 0;
};

// Whether the file, once decompressed, starts with a capture's magic number.
bool IsCapture(const io::FileSystem& files, const std::string& path);

// Replaces each name by the captures that it stands for. It opens no stream.
Status ResolveCaptures(const io::FileSystem& files, std::vector<std::string>* names);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_CAPTURE_READER_H_
