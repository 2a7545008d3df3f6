#include "kernels/core/capture/media/reassembler.h"

#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {
namespace {

constexpr uint64_t kMaxHeldBytes = uint64_t{32} << 20U;

// Its length is 0, which the decoder takes from the frame.
std::string Ipv6Header(const DatagramKey& key) {
  std::string header = {0x60, 0, 0, 0, 0, 0, static_cast<char>(key.protocol), 0};
  header.append(key.source.begin(), key.source.end());
  return header.append(key.destination.begin(), key.destination.end());
}

}  // namespace

std::string Reassembler::Add(const Packet& packet, const Fragment& fragment, int64_t time) {
  while (!datagrams_.empty() &&
         (datagrams_.size() >= kMaxDatagrams || bytes_ > kMaxHeldBytes ||
          Distance(datagrams_.begin()->second.time, time) >= kFragmentTimeoutNs)) {
    Forget(datagrams_.begin());
  }
  const auto entry = datagrams_.Use(DatagramKey::Of(packet, fragment));
  Datagram& datagram = entry->second;
  datagram.time = time;
  const std::string_view piece = packet.data.substr(fragment.begin, fragment.end - fragment.begin);
  if (fragment.is_cut || datagram.pieces.size() >= kMaxFragments) return {};
  if (datagram.pieces.emplace(fragment.offset, piece).second) bytes_ += piece.size();
  if (fragment.is_last) datagram.size = static_cast<uint32_t>(fragment.offset + piece.size());

  size_t covered = 0;
  for (const auto& [offset, bytes] : datagram.pieces) {
    if (offset <= covered) covered = std::max(covered, offset + bytes.size());
  }
  if (datagram.size == 0 || covered < datagram.size) return {};
  std::string whole = Ipv6Header(entry->first);
  const size_t start = whole.size();
  for (const auto& [offset, bytes] : datagram.pieces) {
    whole.resize(start + offset);
    whole += bytes;
  }
  whole.resize(start + datagram.size);
  Forget(entry);
  return whole;
}

void Reassembler::Forget(Table::Entry entry) {
  for (const auto& piece : entry->second.pieces) bytes_ -= piece.second.size();
  datagrams_.Erase(entry);
}

}  // namespace tfext::capture
