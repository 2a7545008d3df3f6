#include "kernels/core/capture/decoder.h"

#include "kernels/core/capture/header_walk.h"

namespace tfext {

void HeaderWalk::Run(int32_t link_type) {
  // Copying a constant is quicker than the many small stores of a constructor.
  static const Headers kEmpty;
  *out_ = kEmpty;
  Link(link_type);
  if (tunnels_ == Tunnels::kInnermostIp && other_ && !out_->has_addresses) *out_ = *other_;
}

void Decode(const Packet& packet, Tunnels tunnels, Headers* headers) {
  HeaderWalk(packet, tunnels, headers, 0, nullptr).Run(packet.link_type);
}

void DecodeAndLocate(const Packet& packet, unsigned mask, Headers* headers,
                     std::vector<ByteRange>* ranges) {
  HeaderWalk(packet, Tunnels::kOuter, headers, mask, ranges).Run(packet.link_type);
}

}  // namespace tfext
