#include "kernels/core/capture/media/signalling.h"

#include <arpa/inet.h>

#include <optional>
#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/media/words.h"

namespace tfext::capture {
namespace {

constexpr size_t kMaxMessageBytes = 65536;
constexpr size_t kMaxEndpoints = 65536;
constexpr size_t kMaxConnections = 1024;
constexpr auto kNone = std::string_view::npos;

// A request's or a response's first line, or on TCP as much of one as has come.
bool StartsLikeSip(std::string_view text) {
  if (StartsWith(text, "SIP/2.0 ")) return true;
  const size_t method = text.substr(0, 16).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (method == 0 || method == kNone || text[method] != ' ') return false;
  const std::string_view scheme = text.substr(method + 1, 3);
  return IsWord(scheme, "sip") || IsWord(scheme, "tel") || IsWord(scheme, "urn");
}

std::optional<uint32_t> ContentLength(std::string_view headers) {
  while (!headers.empty()) {
    std::string_view line = TakeUntil('\n', &headers);
    const std::string_view name = TakeUntil(':', &line);
    if (IsWord(name, "content-length") || IsWord(name, "l")) {
      return NumberIn(Trimmed(line), kMaxMessageBytes);
    }
  }
  return std::nullopt;
}

// Behind the empty line, or kNone.
size_t BodyOffset(std::string_view message) {
  for (size_t at = message.find('\n'); at != kNone; at = message.find('\n', at + 1)) {
    if (StartsWith(message.substr(at + 1), "\r\n")) return at + 3;
    if (StartsWith(message.substr(at + 1), "\n")) return at + 2;
  }
  return kNone;
}

// "IN IP4 192.0.2.1". A host name gives nothing.
std::optional<IpAddress> ConnectionAddress(std::string_view line) {
  TakeWord(&line);
  TakeWord(&line);
  std::string text(TakeUntil('/', &line));
  if (text.find(':') == kNone) text.insert(0, "::ffff:");
  IpAddress address{};
  if (inet_pton(AF_INET6, text.c_str(), address.data()) != 1) return std::nullopt;
  return address;
}

}  // namespace

void Signalling::AddDatagram(std::string_view payload) {
  ReadMessages(payload, /*is_datagram=*/true);
}

void Signalling::AddSegment(const Route& route, uint32_t sequence, std::string_view payload) {
  if (payload.empty()) return;
  const auto next = static_cast<uint32_t>(sequence + payload.size());
  std::string joined;
  if (const auto entry = connections_.Find(route); entry != connections_.end()) {
    auto& [start, expected] = entry->second;
    if (expected - next < kMaxMessageBytes) return;  // A retransmission.
    if (const uint32_t overlap = expected - sequence; overlap < payload.size()) {
      joined = std::move(start.append(payload.substr(overlap)));
      payload = joined;
    }
    connections_.Erase(entry);
  }
  const std::string_view rest = ReadMessages(payload, /*is_datagram=*/false);
  if (rest.empty() || rest.size() > kMaxMessageBytes) return;
  connections_.Use(route)->second = {std::string(rest), next};
  if (connections_.size() > kMaxConnections) connections_.Erase(connections_.begin());
}

std::string_view Signalling::ReadMessages(std::string_view text, bool is_datagram) {
  while (true) {
    // Empty lines keep a connection alive.
    text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
    if (!StartsLikeSip(text)) return {};
    const size_t body = BodyOffset(text);
    if (body == kNone) return text;
    const size_t left = text.size() - body;
    const size_t length = is_datagram ? left : ContentLength(text.substr(0, body)).value_or(left);
    if (length > left) return text;
    ReadSdp(text.substr(body, length));
    text.remove_prefix(body + length);
  }
}

// The lines around the SDP in a multipart body mean nothing here, so they do no harm.
void Signalling::ReadSdp(std::string_view body) {
  std::optional<IpAddress> session_address;
  std::optional<IpAddress> address;
  bool in_section = false;
  uint32_t port = 0;
  Media media;
  const auto end_section = [&] {
    if (port == 0 || !address) return;
    media.serial = ++serial_;
    media_.Use({*address, port})->second = media;
    if (media_.size() > kMaxEndpoints) media_.Erase(media_.begin());
  };
  while (!body.empty()) {
    std::string_view line = TakeUntil('\n', &body);
    const std::string_view type = TakeUntil('=', &line);
    if (type == "c") {
      (in_section ? address : session_address) = ConnectionAddress(line);
    } else if (type == "m") {
      end_section();
      TakeWord(&line);
      std::string_view ports = TakeWord(&line);
      const std::string_view transport = TakeWord(&line);
      port =
          transport.find("RTP/") == kNone ? 0 : NumberIn(TakeUntil('/', &ports), 65535).value_or(0);
      media = {{}, transport.find("SAVP") != kNone};
      address = session_address;
      in_section = true;
    } else if (type == "a" && IsWord(TakeUntil(':', &line), "rtpmap")) {
      if (const auto number = NumberIn(TakeWord(&line), 127)) {
        media.formats[static_cast<uint8_t>(*number)] = PayloadFormat::Parse(TakeWord(&line));
      }
    }
  }
  end_section();
}

const Media* Signalling::Find(const Endpoint& endpoint) {
  const auto entry = media_.Find(endpoint);
  if (entry == media_.end()) return nullptr;
  media_.Touch(entry);
  return &entry->second;
}

}  // namespace tfext::capture
