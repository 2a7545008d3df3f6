#include "kernels/core/capture/media/sdp.h"

#include <arpa/inet.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/media/words.h"

namespace tfext::capture {
namespace {

constexpr size_t kMaxSections = 16;
constexpr size_t kMaxEndpoints = 8;
constexpr size_t kMaxKeys = 16;
constexpr size_t kMaxParameterBytes = 2048;

// A host name gives nothing.
std::optional<IpAddress> AddressIn(std::string_view word) {
  std::string text(word);
  if (!Contains(text, ":")) text.insert(0, "::ffff:");
  IpAddress address{};
  if (inet_pton(AF_INET6, text.c_str(), address.data()) != 1) return std::nullopt;
  return address;
}

// "IN IP4 192.0.2.1"
std::optional<IpAddress> ConnectionAddress(std::string_view line) {
  TakeWord(&line);
  TakeWord(&line);
  return AddressIn(TakeUntil('/', &line));
}

// What the lines of a section have said so far, or those before the first section.
struct Draft {
  void ReadMediaLine(std::string_view line) {
    TakeWord(&line);
    std::string_view ports = TakeWord(&line);
    const std::string_view transport = TakeWord(&line);
    if (Contains(transport, "RTP/")) port = NumberIn(TakeUntil('/', &ports), 65535).value_or(0);
    if (Contains(transport, "SAVP")) section.media.security = Security::kEncrypted;
    if (StartsWith(transport, "TCP/TLS/RTP/AVP")) section.media.security = Security::kInTls;
  }

  void ReadAttribute(std::string_view name, std::string_view value) {
    Media& media = section.media;
    if (IsWord(name, "rtpmap") || IsWord(name, "fmtp")) {
      const auto number = NumberIn(TakeWord(&value), 127);
      if (!number) return;
      const auto type = static_cast<uint8_t>(*number);
      if (IsWord(name, "fmtp")) {
        parameters[type] = value.substr(0, kMaxParameterBytes);
      } else {
        media.formats[type] = PayloadFormat::Parse(TakeWord(&value));
      }
    } else if (IsWord(name, "crypto")) {
      offers_encryption = true;
      for (int skipped = 0; skipped < 2; ++skipped) TakeWord(&value);
      for (std::string_view keys = TakeWord(&value); !keys.empty();) {
        std::string key = ParseSrtpKey(TakeUntil(';', &keys));
        if (!key.empty() && media.keys.size() < kMaxKeys) media.keys.push_back(std::move(key));
      }
    } else if (IsWord(name, "key-mgmt")) {
      offers_encryption = true;
    } else if (IsWord(name, "candidate")) {
      ReadCandidate(value);
    } else if (IsWord(name, "mid")) {
      mid = Trimmed(value);
    } else if (IsWord(name, "control")) {
      section.control = Trimmed(value).substr(0, kMaxParameterBytes);
    }
  }

  // RFC 8839: "foundation component transport priority address port ...". Component 1 is RTP.
  void ReadCandidate(std::string_view value) {
    std::string_view words[6];
    for (std::string_view& word : words) word = TakeWord(&value);
    const auto host = AddressIn(words[4]);
    const auto number = NumberIn(words[5], 65535);
    if (words[1] == "1" && host && number && section.endpoints.size() < kMaxEndpoints) {
      section.endpoints.push_back({*host, *number});
    }
  }

  void Finish() {
    Media& media = section.media;
    if (port == 0) section.endpoints.clear();
    if (port != 0 && address) section.endpoints.insert(section.endpoints.begin(), {*address, port});
    if (offers_encryption && media.security == Security::kPlain) media.security = Security::kEither;
    for (auto& [type, format] : media.formats) format.parameters = parameters[type];
  }

  Section section;
  std::optional<IpAddress> address;
  uint32_t port = 0;
  bool offers_encryption = false;
  std::string_view mid;
  std::map<uint8_t, std::string_view> parameters;
};

bool IsListed(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    if (TakeWord(&list) == word) return true;
  }
  return false;
}

}  // namespace

void Media::FillFrom(const Media& other) {
  formats.insert(other.formats.begin(), other.formats.end());
  for (const std::string& key : other.keys) {
    const bool is_new = std::find(keys.begin(), keys.end(), key) == keys.end();
    if (is_new && keys.size() < 2 * kMaxKeys) keys.push_back(key);
  }
}

std::vector<Section> ParseSdp(std::string_view body) {
  Draft session;
  std::vector<Draft> drafts;
  std::string_view bundle;
  while (!body.empty()) {
    std::string_view line = TakeUntil('\n', &body);
    const std::string_view type = TakeUntil('=', &line);
    Draft& draft = drafts.empty() ? session : drafts.back();
    if (type == "c") {
      draft.address = ConnectionAddress(line);
    } else if (type == "m") {
      if (drafts.size() == kMaxSections) break;
      drafts.emplace_back(session).ReadMediaLine(line);
    } else if (type == "a") {
      const std::string_view name = TakeUntil(':', &line);
      if (IsWord(name, "group") && IsWord(TakeWord(&line), "BUNDLE")) bundle = line;
      draft.ReadAttribute(name, line);
    }
  }
  for (Draft& draft : drafts) draft.Finish();

  std::vector<Section> sections;
  for (const Draft& draft : drafts) {
    Section& section = sections.emplace_back(draft.section);
    for (const Draft& other : drafts) {
      const bool is_on_same_port =
          draft.port != 0 && draft.port == other.port && draft.address == other.address;
      if (is_on_same_port && other.section.media.security != draft.section.media.security) {
        section.media.security = Security::kEither;
      }
      if (is_on_same_port || (IsListed(draft.mid, bundle) && IsListed(other.mid, bundle))) {
        section.media.FillFrom(other.section.media);
      }
    }
  }
  return sections;
}

std::string ParseSrtpKey(std::string_view text) {
  text = Trimmed(text);
  if (IsWord(text.substr(0, 7), "inline:")) text.remove_prefix(7);
  std::string key = FromBase64(TakeUntil('|', &text));
  // A key of 16 or 32 bytes, and a salt of 14 for counter mode or 12 for GCM.
  const size_t size = key.size();
  return size == 30 || size == 46 || size == 28 || size == 44 ? key : std::string();
}

}  // namespace tfext::capture
