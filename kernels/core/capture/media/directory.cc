#include "kernels/core/capture/media/directory.h"

#include <algorithm>

namespace tfext::capture {

void Directory::Ends::Describe(const Route& route, Media* stream) const {
  const auto serial_of = [](const Media* media) { return media != nullptr ? media->serial : 0; };
  const uint64_t serial = std::max(serial_of(receiver), serial_of(sender));
  if (serial <= stream->serial) return;
  // The receiver's numbers hold. Behind a NAT only the sender's SDP may have the true address.
  const Media* main = receiver != nullptr ? receiver : sender;
  const Media* other = receiver != nullptr ? sender : nullptr;
  if (other != nullptr && other->call.id != main->call.id) {
    // One end has been in another call, before this one or beside it. The end that was negotiated
    // with the other tells which call this is, and otherwise the newer does.
    if (std::pair(sender->peer == route[1], sender->serial) >
        std::pair(receiver->peer == route[0], receiver->serial)) {
      main = sender;
    }
    other = nullptr;
  }
  *stream = *main;
  stream->serial = serial;
  if (main == receiver && main->side != kUnknownSide) stream->side = main->side == 0 ? 1 : 0;
  if (other == nullptr) return;
  stream->FillFrom(*other);
  if (other->serial > main->serial && other->security != Security::kEither) {
    stream->security = other->security;
  }
}

Media* Directory::Find(const Endpoint& endpoint) {
  const auto entry = media_.Find(endpoint);
  if (entry == media_.end()) return nullptr;
  media_.Touch(entry);
  return &entry->second;
}

void Directory::Put(const Endpoint& endpoint, Media media) {
  constexpr size_t kMaxEndpoints = 65536;
  media_.Use(endpoint)->second = std::move(media);
  if (media_.size() > kMaxEndpoints) media_.Erase(media_.begin());
}

}  // namespace tfext::capture
