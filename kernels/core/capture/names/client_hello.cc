#include "kernels/core/capture/names/client_hello.h"

#include <algorithm>
#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/status.h"
#include "kernels/core/crypto/crypto.h"

namespace tfext::capture {
namespace {

using Codes = std::vector<uint16_t>;

enum Extension : uint16_t {
  kServerName = 0,
  kSupportedGroups = 10,
  kPointFormats = 11,
  kSignatureAlgorithms = 13,
  kAlpn = 16,
  kSupportedVersions = 43,
};

bool IsGrease(unsigned code) { return (code & 0x0f0fU) == 0x0a0a && code >> 8U == (code & 0xffU); }

Cursor Over(std::string_view bytes) { return Cursor(bytes, /*big_endian=*/true); }

// Takes a length and so many bytes.
template <typename Length>
std::string_view Vector(Cursor* rest) {
  return rest->Take(rest->Read<Length>());
}

template <typename Length, typename Code = uint16_t>
bool ReadCodes(Cursor* rest, Codes* codes) {
  Cursor list = Over(Vector<Length>(rest));
  while (list.remaining() > 0) {
    if (const auto code = list.Read<Code>(); !IsGrease(code)) codes->push_back(code);
  }
  return rest->ok() && list.ok();
}

bool ReadExtension(uint16_t type, Cursor body, ClientHello* hello) {
  if (body.remaining() == 0) return true;
  switch (type) {
    case kServerName: {
      Cursor list = Over(Vector<uint16_t>(&body));
      const bool is_host_name = list.Read<uint8_t>() == 0;
      if (is_host_name) hello->server_name = Vector<uint16_t>(&list);
      return list.ok();
    }
    case kAlpn: {
      Cursor list = Over(Vector<uint16_t>(&body));
      if (list.remaining() > 0) hello->alpn = Vector<uint8_t>(&list);
      return body.ok() && list.ok();
    }
    case kSupportedGroups:
      return ReadCodes<uint16_t>(&body, &hello->groups);
    case kPointFormats:
      return ReadCodes<uint8_t, uint8_t>(&body, &hello->point_formats);
    case kSignatureAlgorithms:
      return ReadCodes<uint16_t>(&body, &hello->signature_algorithms);
    case kSupportedVersions:
      return ReadCodes<uint8_t>(&body, &hello->versions);
    default:
      return true;
  }
}

bool ReadBody(Cursor rest, ClientHello* hello) {
  hello->legacy_version = rest.Read<uint16_t>();
  rest.Take(32);           // The random bytes.
  Vector<uint8_t>(&rest);  // The session.
  if (!ReadCodes<uint16_t>(&rest, &hello->ciphers)) return false;
  Vector<uint8_t>(&rest);  // Compression methods.
  if (rest.remaining() == 0) return rest.ok();
  Cursor extensions = Over(Vector<uint16_t>(&rest));
  while (extensions.remaining() > 0) {
    const auto type = extensions.Read<uint16_t>();
    if (!ReadExtension(type, Over(Vector<uint16_t>(&extensions)), hello)) return false;
    if (!IsGrease(type)) hello->extensions.push_back(type);
  }
  return rest.ok() && extensions.ok();
}

template <typename Text>
std::string Joined(const Codes& codes, char separator, const Text& text_of) {
  std::string text;
  for (const uint16_t code : codes) {
    if (!text.empty()) text += separator;
    text += text_of(code);
  }
  return text;
}

std::string HexList(const Codes& codes) {
  return Joined(codes, ',', [](unsigned code) {
    const char bytes[] = {static_cast<char>(code >> 8U), static_cast<char>(code)};
    return crypto::Hex({bytes, sizeof bytes});
  });
}

Codes Sorted(Codes codes) {
  std::sort(codes.begin(), codes.end());
  return codes;
}

std::string ShortHash(const std::string& text) {
  if (text.empty()) return "000000000000";
  return crypto::Hex(crypto::HashOf(crypto::Hash::kSha256, text).view().substr(0, 6));
}

std::string_view VersionName(const ClientHello& hello) {
  constexpr std::pair<uint16_t, std::string_view> kNames[] = {
      {0x0304, "13"}, {0x0303, "12"}, {0x0302, "11"}, {0x0301, "10"}, {0x0300, "s3"},
      {0x0002, "s2"}, {0xfeff, "d1"}, {0xfefd, "d2"}, {0xfefc, "d3"}};
  const Codes& offers = hello.versions;
  const uint16_t version =
      offers.empty() ? hello.legacy_version : *std::max_element(offers.begin(), offers.end());
  for (const auto& [code, name] : kNames) {
    if (code == version) return name;
  }
  return "00";
}

std::string TwoDigits(size_t count) {
  return Cat(count < 10 ? "0" : "", std::min<size_t>(count, 99));
}

std::string AlpnEnds(const std::string& alpn) {
  if (alpn.empty()) return "00";
  const auto is_plain = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  const std::string text =
      is_plain(alpn.front()) && is_plain(alpn.back()) ? alpn : crypto::Hex(alpn);
  return {text.front(), text.back()};
}

}  // namespace

Message ReadHello(std::string_view stream, ClientHello* hello) {
  if (!stream.empty() && stream[0] != 1) return Message::kMalformed;
  Cursor rest = Over(stream);
  const size_t size = rest.Read<uint32_t>() & 0xffffffU;
  if (size > kMaxMessageBytes) return Message::kMalformed;
  const std::string_view body = rest.Take(size);
  if (!rest.ok()) return Message::kIncomplete;
  *hello = {};
  return ReadBody(Over(body), hello) ? Message::kWhole : Message::kMalformed;
}

Message ReadHelloRecords(std::string_view stream, ClientHello* hello) {
  if (!MayStartHello(stream)) return Message::kMalformed;
  std::string message;
  for (Cursor rest = Over(stream); rest.remaining() > 0;) {
    if (rest.Read<uint8_t>() != 0x16) return Message::kMalformed;
    rest.Take(2);
    const size_t size = rest.Read<uint16_t>();
    message += rest.Take(std::min(size, rest.remaining()));
    const Message result = ReadHello(message, hello);
    if (result != Message::kIncomplete) return result;
  }
  return Message::kIncomplete;
}

std::string Ja3(const ClientHello& hello) {
  std::string text = Cat(hello.legacy_version);
  for (const Codes* codes :
       {&hello.ciphers, &hello.extensions, &hello.groups, &hello.point_formats}) {
    text += ',' + Joined(*codes, '-', [](uint16_t code) { return std::to_string(code); });
  }
  return crypto::Hex(crypto::HashOf(crypto::Hash::kMd5, text).view());
}

std::string Ja4(const ClientHello& hello, char transport) {
  Codes hashed = Sorted(hello.extensions);
  const bool has_name = !hashed.empty() && hashed.front() == kServerName;
  hashed.erase(std::remove_if(hashed.begin(), hashed.end(),
                              [](uint16_t type) { return type == kServerName || type == kAlpn; }),
               hashed.end());
  std::string extensions = HexList(hashed);
  if (!hello.signature_algorithms.empty()) extensions += '_' + HexList(hello.signature_algorithms);
  return Cat(std::string(1, transport), VersionName(hello), has_name ? "d" : "i",
             TwoDigits(hello.ciphers.size()), TwoDigits(hello.extensions.size()),
             AlpnEnds(hello.alpn), "_", ShortHash(HexList(Sorted(hello.ciphers))), "_",
             ShortHash(extensions));
}

}  // namespace tfext::capture
