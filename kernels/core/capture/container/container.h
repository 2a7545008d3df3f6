#ifndef KERNELS_CORE_CAPTURE_CONTAINER_CONTAINER_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_CONTAINER_H_

#include <cstdint>
#include <string>

#include "kernels/core/base/status.h"
#include "kernels/core/capture/container/packet.h"
#include "kernels/core/capture/container/packet_runs.h"
#include "kernels/core/io/input_stream.h"

namespace tfext::capture {

// Makes the first `size` bytes of a file visible, or says why it cannot.
Status EnsureFileHeader(io::InputStream* input, size_t size);

// The link type for a medium of snoop or NetMon that has no LINKTYPE number.
inline int32_t ForeignLinkType(uint32_t medium) {
  return 100000 + static_cast<int32_t>(medium & 0xffffU);
}

// A capture file format: turns a stream into packets, and finds its way past damage.
class Container {
 public:
  // `input` must outlive the container.
  explicit Container(io::InputStream* input) : input_(*input) {}
  virtual ~Container() = default;

  virtual const char* name() const = 0;

  Step Next(Packet* packet, Status* fault) { return ended_ ? Step::kEnd : Read(packet, fault); }

  // How many bytes have to be visible, as far as the visible ones tell, for Next() not to wait.
  size_t BytesWanted() const { return ended_ ? 0 : FrontPacketEnd(); }

  // For InputStream::StudyChunks(), made by StudyWith(). Null if the format has none.
  virtual io::ChunkStudy NewStudy(const NewDigests& /*new_digests*/) { return nullptr; }
  // In place of as many calls of Next(): takes up to `most` packets that have digests, or none.
  PacketRun NextRun(size_t most);

  int64_t packets() const { return packets_; }

  void Save(std::string* state) const;
  void Restore(Cursor* state);

 protected:
  virtual Step Read(Packet* packet, Status* fault) = 0;
  // The packets from the front of the stream up to the one at `last` have been peeked at. If Read()
  // would give the same, this takes note of them and returns true.
  virtual bool AcceptPeeked(size_t /*last*/) { return false; }
  virtual size_t FrontPacketEnd() const = 0;
  virtual void SaveFormat(std::string* state) const = 0;
  virtual void RestoreFormat(Cursor* state) = 0;

  // Whether an intact packet or block starts at the front of the stream.
  virtual bool StartsIntact() = 0;

  // Names the packet that is being read, counting from 1 as Wireshark does.
  std::string PacketName() const { return Cat("packet ", packets_ + 1); }

  // The packets are over, whatever else follows.
  Step End() {
    ended_ = true;
    return Step::kEnd;
  }

  // The data ended within `wanted` bytes of `what`. Between packets, that is the proper end.
  Step EndOfData(const std::string& what, size_t wanted, Status* fault);

  // `what`, at the front of the stream, declares more bytes than are left: either the file is cut
  // or the length is damaged.
  Step Overrun(const std::string& what, uint64_t declared, uint64_t left, Status* fault);

  // `what`, at the front of the stream, is damaged. Moves on to the next intact packet.
  Step Resynchronize(const std::string& what, const std::string& problem, Status* fault);

  io::InputStream& input_;
  int64_t packets_ = 0;

 private:
  bool FindIntact();

  bool ended_ = false;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_CONTAINER_H_
