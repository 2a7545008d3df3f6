#include "kernels/core/capture/media/protection.h"

#include <algorithm>
#include <string>
#include <utility>

#include "kernels/core/capture/media/audio_payloads.h"
#include "kernels/core/crypto/crypto.h"

namespace tfext::capture {
namespace {

constexpr size_t kTagSizes[] = {4, 10, 16};
constexpr size_t kMaxSuspects = 8;

// Whether the payload, less a tag, lasts so many ticks that `fits` agrees.
template <typename Fits>
bool HasRoomForTag(const PayloadFormat& format, size_t size, const Fits& fits) {
  return std::any_of(std::begin(kTagSizes), std::end(kTagSizes), [&](size_t tag) {
    const uint32_t ticks = size > tag ? TicksIn(format, size - tag) : 0;
    return ticks != 0 && fits(ticks);
  });
}

void ReportEncrypted(uint8_t payload_type, const char* handshake, int64_t count,
                     const StreamContext& context) {
  std::string what = "SRTP";
  std::string why = "and the capture does not hold its key; srtp_keys= can give it";
  if (!context.media.keys.empty() || !context.options.srtp_keys.empty()) {
    const Status library = crypto::Require("decrypting it");
    what = "SRTP that fails authentication";
    why = library.ok() ? "and fails authentication: the key is wrong, or the packet damaged or cut"
                       : "and " + library.message();
  } else if (handshake != nullptr) {
    what = handshake;
    why = Cat("with a key from a ", handshake, " handshake; srtp_keys= can give it");
  }
  context.Undecoded(what, count, "payload type ", payload_type,
                    " is left out, because it is encrypted (SRTP) ", why);
}

}  // namespace

void Protection::Add(std::string_view bytes, bool is_cut, int64_t time, const char* handshake,
                     const StreamContext& context, const Play& play) {
  const std::optional<RtpPacket> header = ParseRtp(bytes, /*keep_padding=*/true);
  if (!header) return;
  const Media& media = context.media;
  std::string plain;
  if (!is_cut && Decrypt(bytes, *header, context, &plain)) {
    bytes = plain;
    DropSuspects(header->payload_type, handshake, context);
  } else if (!header->payload.empty()) {
    const PayloadFormat& format = context.FormatOf(header->payload_type);
    // Where it could be either, only a codec with a fixed size shows that it is plain.
    const bool could_be_either = media.security == Security::kEither ||
                                 (media.serial == 0 && !context.options.srtp_keys.empty());
    const bool cannot_tell = (format.is_audio() || format.is_video()) && !HasFixedSize(format);
    if (handshake != nullptr || media.security == Security::kEncrypted || is_keyed_ != 0 ||
        (could_be_either && cannot_tell) || (is_tagged_ != 0 && is_cut)) {
      DropSuspects(header->payload_type, handshake, context);
      return ReportEncrypted(header->payload_type, handshake, 1, context);
    }
    const bool is_padded = (static_cast<uint8_t>(bytes[0]) & 0x20U) != 0;
    if (!is_cut && (!is_padded || is_tagged_ != 0) && !LooksPlain(bytes, *header, time, context)) {
      return;
    }
    if (HasFixedSize(format)) Flush(play);
  }
  if (is_cut) {
    context.Undecoded("RTP that is cut short", 1,
                      "the capture's snap length has cut packets short");
    // Only samples can be used without their end.
    if (context.FormatOf(header->payload_type).facts().bits == 0) return;
  }
  if (const auto packet = ParseRtp(bytes, is_cut)) return play(*packet, time);
  context.Undecoded("RTP with impossible padding", 1,
                    "packets are left out, because their padding is longer than they are");
}

bool Protection::Decrypt(std::string_view bytes, const RtpPacket& header,
                         const StreamContext& context, std::string* plain) {
  const Media& media = context.media;
  const bool is_news = std::exchange(searched_serial_, media.serial) != media.serial;
  if (is_news) is_keyed_ = 0;
  if (media.keys.empty() && context.options.srtp_keys.empty()) return false;
  if (!crypto::Require("SRTP").ok()) return false;
  if (!srtp_.Unprotect(bytes, header, media.keys, context.options.srtp_keys, is_news, plain)) {
    return false;
  }
  is_keyed_ = 1;
  return true;
}

bool Protection::LooksPlain(std::string_view bytes, const RtpPacket& header, int64_t time,
                            const StreamContext& context) {
  const PayloadFormat& format = context.FormatOf(header.payload_type);
  const size_t size = header.payload.size();
  const bool is_sized = HasFixedSize(format);
  if (is_tagged_ == 0) {
    // Packets last a multiple of 10 ms.
    const auto is_round = [&](uint32_t ticks) { return ticks % (format.rate / 100) == 0; };
    if (!is_sized || size == plain_size_ || !HasRoomForTag(format, size, is_round)) return true;
  }
  for (const HeldPacket& held : suspects_) {
    const std::optional<RtpPacket> other = ParseRtp(held.bytes, /*keep_padding=*/true);
    if (!is_sized || !other || other->payload_type != header.payload_type) continue;
    const int ahead = SequenceAhead(header.sequence, other->sequence);
    if (ahead == 0 || other->payload.size() != size) continue;
    const int64_t ticks = static_cast<int32_t>(header.timestamp - other->timestamp);
    const auto explains = [&](uint32_t each) {
      return each != 0 && int64_t{each} * ahead == ticks;
    };
    if (explains(TicksIn(format, size))) {
      plain_size_ = size;
      if (std::exchange(is_tagged_, 0) != 0) suspects_.clear();
      return true;
    }
    if (is_tagged_ == 0 && HasRoomForTag(format, size, explains)) {
      DropSuspects(header.payload_type, nullptr, context);
      is_tagged_ = 1;
      break;
    }
  }
  if (is_tagged_ != 0) {
    // The latest packet stays as a witness, in case the stream turns plain.
    suspects_.clear();
    ReportEncrypted(header.payload_type, nullptr, 1, context);
  } else if (suspects_.size() >= kMaxSuspects) {
    return true;
  }
  suspects_.push_back({std::string(bytes), 0, time});
  return false;
}

void Protection::DropSuspects(uint8_t payload_type, const char* handshake,
                              const StreamContext& context) {
  if (suspects_.empty() || is_tagged_ != 0) return;
  ReportEncrypted(payload_type, handshake, static_cast<int64_t>(suspects_.size()), context);
  suspects_.clear();
}

void Protection::Flush(const Play& play) {
  if (suspects_.empty()) return;
  for (const HeldPacket& held : std::exchange(suspects_, {})) {
    const std::optional<RtpPacket> packet = held.Parse();
    if (packet && is_tagged_ == 0) play(*packet, held.time);
  }
}

}  // namespace tfext::capture
