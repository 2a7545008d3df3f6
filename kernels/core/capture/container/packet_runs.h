// Lets the threads that read a file ahead also decode its packets. Each packet is then touched only
// by the core that has it in its cache, and the source's own thread is left to put results in
// order.
//
// A thread does not know where the first packet of its chunk starts, and guesses. That costs only
// time: what it found at a place is used only once the reader itself has come to that very place.

#ifndef KERNELS_CORE_CAPTURE_CONTAINER_PACKET_RUNS_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_PACKET_RUNS_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/capture/container/packet.h"
#include "kernels/core/io/chunk_reader.h"

namespace tfext::capture {

// What a source needs of each packet of a chunk. That must follow from the packet alone.
class alignas(io::kUnshared) PacketDigests {
 public:
  virtual ~PacketDigests() = default;

  virtual void Clear() = 0;
  // Always appends a digest. False if it is of no use, and the source needs the packet itself.
  virtual bool Add(const Packet& packet) = 0;
  // Follows the last Add().
  virtual void Finish() = 0;
};

// It is called on other threads, for as long as the reader lives.
using NewDigests = std::function<std::unique_ptr<PacketDigests>()>;

// Packets that follow one another in the file, as positions in their digests.
struct PacketRun {
  const PacketDigests* digests = nullptr;
  size_t first = 0;
  size_t count = 0;
  // In the file.
  size_t bytes = 0;
};

struct PacketNotes : io::ChunkNotes {
  // For each of item_starts: its size in the file, or 0 if it has no usable digest.
  std::vector<uint32_t> sizes;
  std::unique_ptr<PacketDigests> digests;
};

// peek(bytes, &packet) reads the packet at the front of the bytes and returns its size in the file,
// or 0 unless it is whole and beyond doubt. Without `new_digests`, the study serves prefetching.
template <typename Peek>
io::ChunkStudy StudyWith(Peek peek, NewDigests new_digests) {
  return [peek = std::move(peek), new_digests = std::move(new_digests)](
             std::string_view chunk, std::unique_ptr<io::ChunkNotes>* kept) {
    if (*kept == nullptr) *kept = std::make_unique<PacketNotes>();
    auto& notes = static_cast<PacketNotes&>(**kept);
    if (new_digests && notes.digests == nullptr) notes.digests = new_digests();
    PacketDigests* const digests = notes.digests.get();
    notes.item_starts.clear();
    notes.sizes.clear();
    if (digests != nullptr) digests->Clear();
    // Packets that are larger than the search are so few that finding them does not pay.
    constexpr size_t kSearch = 2048;
    Packet packet;
    for (size_t at = 0, found = 0; at < chunk.size() && at - found < kSearch;) {
      const auto size = static_cast<uint32_t>(peek(chunk.substr(at), &packet));
      if (size == 0) {
        if (at > 0 && at == found && chunk.size() - at < kSearch) break;  // The last is cut.
        ++at;
        continue;
      }
      notes.item_starts.push_back(at);
      notes.sizes.push_back(digests != nullptr && digests->Add(packet) ? size : 0);
      found = at += size;
    }
    if (digests != nullptr) digests->Finish();
  };
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_PACKET_RUNS_H_
