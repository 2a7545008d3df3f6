#include "kernels/core/capture/names/quic.h"

#include <array>

#include "kernels/core/base/bytes.h"
#include "kernels/core/crypto/crypto.h"

namespace tfext::capture {
namespace {

using crypto::AesGcm;
using std::string_view_literals::operator""sv;

constexpr uint32_t kVersion1 = 1;
constexpr uint32_t kVersion2 = 0x6b3343cf;
constexpr std::string_view kSalt1 =
    "\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a";
constexpr std::string_view kSalt2 =
    "\x0d\xed\xe3\xde\xf7\x00\xa6\xdb\x81\x93\x81\xbe\x6e\x26\x9d\xcb\xf9\xbd\x2e\xd9"sv;

// RFC 9000, 16.
uint64_t ReadNumber(Cursor* rest) {
  const unsigned first = rest->Read<uint8_t>();
  uint64_t number = first & 0x3fU;
  for (unsigned i = 1; i < 1U << (first >> 6U); ++i) number = number << 8U | rest->Read<uint8_t>();
  return number;
}

// HKDF-Expand-Label (RFC 8446, 7.1) without a context, for at most one block.
std::string Expand(crypto::Hmac& secret, const std::string& label, size_t size) {
  const char sizes[] = {0, static_cast<char>(size), static_cast<char>(6 + label.size())};
  const crypto::Digest block = secret.Of({{sizes, sizeof sizes}, "tls13 ", label, "\0\1"sv});
  return std::string(block.view().substr(0, size));
}

// `number_at` is where the packet number starts. RFC 9001, 5.3 and 5.4.
bool Decrypt(std::string_view packet, size_t number_at, QuicKeys keys, std::string* frames) {
  constexpr size_t kMaxNumberSize = 4;
  if (packet.size() < number_at + kMaxNumberSize + crypto::kAesBlock) return false;
  std::array<char, crypto::kAesBlock> mask{};
  crypto::AesEcb(keys.header_key)
      .Encrypt(packet.substr(number_at + kMaxNumberSize, crypto::kAesBlock), mask.data());
  const auto flip = [](char* byte, unsigned bits) {
    *byte = static_cast<char>(static_cast<uint8_t>(*byte) ^ bits);
  };
  std::string header(packet.substr(0, number_at + kMaxNumberSize));
  flip(header.data(), static_cast<uint8_t>(mask[0]) & 0x0fU);
  const size_t number_size = (static_cast<uint8_t>(header[0]) & 3U) + 1;
  header.resize(number_at + number_size);
  // The first packets' numbers are small, and so are sent whole.
  for (size_t i = 0; i < number_size; ++i) {
    flip(&header[number_at + i], static_cast<uint8_t>(mask[1 + i]));
    flip(&keys.nonce[AesGcm::kNonce - number_size + i],
         static_cast<uint8_t>(header[number_at + i]));
  }
  const std::string_view sealed = packet.substr(header.size());
  frames->resize(sealed.size() - AesGcm::kTag);
  return AesGcm(keys.key).Open(keys.nonce, header, sealed, frames->data());
}

}  // namespace

bool IsQuicInitial(std::string_view datagram) {
  Cursor rest(datagram, /*big_endian=*/true);
  const unsigned form_and_type = rest.Read<uint8_t>() & 0xb0U;
  const auto version = rest.Read<uint32_t>();
  return (version == kVersion1 && form_and_type == 0x80) ||
         (version == kVersion2 && form_and_type == 0x90);
}

QuicKeys::QuicKeys(uint32_t version, std::string_view connection_id) {
  constexpr auto kHash = crypto::Hash::kSha256;
  crypto::Hmac salt(kHash, version == kVersion1 ? kSalt1 : kSalt2);
  crypto::Hmac initial(kHash, salt.Of({connection_id}).view());
  crypto::Hmac client(kHash, Expand(initial, "client in", 32));
  const std::string prefix = version == kVersion1 ? "quic " : "quicv2 ";
  key = Expand(client, prefix + "key", 16);
  nonce = Expand(client, prefix + "iv", AesGcm::kNonce);
  header_key = Expand(client, prefix + "hp", 16);
}

// RFC 9000, 19.
void ReadQuicFrames(std::string_view frames, Pieces* stream) {
  enum Type : uint64_t { kPadding = 0, kPing = 1, kAck = 2, kAckWithEcn = 3, kCrypto = 6 };
  for (Cursor rest(frames); rest.remaining() > 0;) {
    const uint64_t type = ReadNumber(&rest);
    if (type == kCrypto) {
      const uint64_t offset = ReadNumber(&rest);
      const std::string_view bytes = rest.Take(ReadNumber(&rest));
      if (offset < kMaxMessageBytes) stream->Add(static_cast<int32_t>(offset), bytes);
    } else if (type == kAck || type == kAckWithEcn) {
      ReadNumber(&rest);
      ReadNumber(&rest);
      uint64_t numbers = 1 + 2 * ReadNumber(&rest) + (type == kAckWithEcn ? 3 : 0);
      for (; numbers > 0 && rest.ok(); --numbers) ReadNumber(&rest);
    } else if (type != kPadding && type != kPing) {
      return;
    }
  }
}

void ReadQuicDatagram(std::string_view datagram, std::string* connection_id, Pieces* stream) {
  std::string frames;
  while (IsQuicInitial(datagram)) {
    Cursor rest(datagram.substr(1), /*big_endian=*/true);
    const auto version = rest.Read<uint32_t>();
    const std::string_view destination = rest.Take(rest.Read<uint8_t>());
    rest.Take(rest.Read<uint8_t>());  // The source's ID.
    rest.Take(ReadNumber(&rest));     // The token.
    const size_t size = rest.Take(ReadNumber(&rest)).size();
    if (!rest.ok()) return;
    const std::string_view packet = datagram.substr(0, datagram.size() - rest.remaining());
    datagram.remove_prefix(packet.size());
    const auto opens_with = [&](std::string_view id) {
      return Decrypt(packet, packet.size() - size, QuicKeys(version, id), &frames);
    };
    // Once the server has answered, packets carry its ID, and the keys stay.
    if (opens_with(destination)) {
      if (destination != *connection_id) *stream = {};
      *connection_id = destination;
    } else if (destination == *connection_id || !opens_with(*connection_id)) {
      continue;
    }
    ReadQuicFrames(frames, stream);
  }
}

}  // namespace tfext::capture
