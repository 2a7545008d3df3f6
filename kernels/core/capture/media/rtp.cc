#include "kernels/core/capture/media/rtp.h"

#include <array>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/media/words.h"

namespace tfext::capture {
namespace {

// ITU-T G.711: a sign, a segment of three bits and a step of four, scaled to 16 bits.
constexpr int16_t FromMuLaw(unsigned code) {
  code = ~code;
  const auto size = static_cast<int>(((code & 15U) * 2 + 33) << (code >> 4U & 7U)) - 33;
  return static_cast<int16_t>((code & 0x80U) != 0 ? -4 * size : 4 * size);
}

constexpr int16_t FromALaw(unsigned code) {
  code ^= 0x55U;
  const unsigned segment = code >> 4U & 7U;
  const unsigned step = (code & 15U) * 2 + 1;
  const auto size = static_cast<int>(segment == 0 ? step : (step + 32) << (segment - 1));
  return static_cast<int16_t>((code & 0x80U) != 0 ? 8 * size : -8 * size);
}

constexpr std::array<int16_t, 256> TableOf(int16_t (*expand)(unsigned)) {
  std::array<int16_t, 256> table{};
  for (unsigned code = 0; code < table.size(); ++code) table[code] = expand(code);
  return table;
}

constexpr auto kMuLaw = TableOf(FromMuLaw);
constexpr auto kALaw = TableOf(FromALaw);

constexpr std::pair<std::string_view, Codec> kCodecs[] = {{"pcmu", Codec::kMuLaw},
                                                          {"pcma", Codec::kALaw},
                                                          {"l16", Codec::kLinear16},
                                                          {"telephone-event", Codec::kEvents},
                                                          {"cn", Codec::kComfortNoise}};

constexpr std::pair<uint8_t, std::string_view> kStaticTypes[] = {
    {0, "PCMU/8000"},    {3, "GSM/8000"},    {4, "G723/8000"},   {5, "DVI4/8000"},
    {6, "DVI4/16000"},   {7, "LPC/8000"},    {8, "PCMA/8000"},   {9, "G722/8000"},
    {10, "L16/44100/2"}, {11, "L16/44100"},  {12, "QCELP/8000"}, {13, "CN/8000"},
    {14, "MPA/90000"},   {15, "G728/8000"},  {16, "DVI4/11025"}, {17, "DVI4/22050"},
    {18, "G729/8000"},   {26, "JPEG/90000"}, {31, "H261/90000"}, {32, "MPV/90000"},
    {33, "MP2T/90000"},  {34, "H263/90000"}};

}  // namespace

std::optional<RtpPacket> ParseRtp(std::string_view bytes, bool is_cut) {
  Cursor header(bytes, /*big_endian=*/true);
  const unsigned first = header.Read<uint8_t>();
  RtpPacket packet{};
  packet.payload_type = header.Read<uint8_t>() & 0x7fU;
  // RFC 5761: RTCP on the same port looks like the types 64 to 95.
  if (first >> 6U != 2 || (packet.payload_type >= 64 && packet.payload_type < 96)) return {};
  packet.sequence = header.Read<uint16_t>();
  packet.timestamp = header.Read<uint32_t>();
  packet.ssrc = header.Read<uint32_t>();
  header.Take(size_t{first & 15U} * 4);
  if ((first & 0x10U) != 0) header.Take(size_t{header.Read<uint32_t>() & 0xffffU} * 4);
  if (!header.ok()) return {};
  packet.payload = header.Take(header.remaining());
  if ((first & 0x20U) != 0 && !is_cut) {
    const size_t padding = static_cast<uint8_t>(bytes.back());
    if (padding == 0 || padding > packet.payload.size()) return {};
    packet.payload.remove_suffix(padding);
  }
  return packet;
}

PayloadFormat PayloadFormat::Parse(std::string_view description) {
  constexpr size_t kMaxName = 40;
  constexpr uint32_t kMaxChannels = 8;
  PayloadFormat format;
  format.name = description.substr(0, kMaxName);
  const std::string_view name = TakeUntil('/', &description);
  format.rate = NumberIn(TakeUntil('/', &description), kMaxSampleRate).value_or(0);
  const uint32_t channels =
      description.empty() ? 1 : NumberIn(description, kMaxChannels).value_or(0);
  if (format.rate < 1000 || channels == 0) return format;
  format.channels = channels;
  for (const auto& [known, codec] : kCodecs) {
    if (IsWord(name, known)) format.codec = codec;
  }
  return format;
}

PayloadFormat PayloadFormat::OfStaticType(uint8_t payload_type) {
  for (const auto& [number, description] : kStaticTypes) {
    if (number == payload_type) return Parse(description);
  }
  return {};
}

size_t PayloadFormat::SamplesIn(std::string_view payload) const {
  return payload.size() / (codec == Codec::kLinear16 ? 2 : 1) / channels;
}

std::vector<int16_t> PayloadFormat::Decode(std::string_view payload) const {
  const auto& table = codec == Codec::kMuLaw ? kMuLaw : kALaw;
  std::vector<int16_t> samples(SamplesIn(payload));
  size_t index = 0;
  for (int16_t& sample : samples) {
    int sum = 0;
    for (uint32_t channel = 0; channel < channels; ++channel, ++index) {
      sum += codec == Codec::kLinear16
                 ? static_cast<int16_t>(Load<uint16_t>(&payload[2 * index], /*big_endian=*/true))
                 : table[static_cast<uint8_t>(payload[index])];
    }
    sample = static_cast<int16_t>(channels == 1 ? sum : sum / static_cast<int>(channels));
  }
  return samples;
}

}  // namespace tfext::capture
