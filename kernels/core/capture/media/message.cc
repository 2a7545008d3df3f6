#include "kernels/core/capture/media/message.h"

#include <algorithm>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/media/words.h"

namespace tfext::capture {
namespace {

constexpr auto kNone = std::string_view::npos;

// Behind the empty line, or kNone.
size_t BodyOffset(std::string_view message) {
  for (size_t at = message.find('\n'); at != kNone; at = message.find('\n', at + 1)) {
    if (StartsWith(message.substr(at + 1), "\r\n")) return at + 3;
    if (StartsWith(message.substr(at + 1), "\n")) return at + 2;
  }
  return kNone;
}

std::string_view Unfolded(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

}  // namespace

bool StartsLikeMessage(std::string_view text) {
  if (text.empty() || text[0] < 'A' || text[0] > 'Z') return false;
  if (StartsWith(text, "SIP/2.0 ") || StartsWith(text, "RTSP/")) return true;
  const size_t method = text.substr(0, 16).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
  if (method == kNone || text[method] != ' ') return false;
  const std::string_view scheme = text.substr(method + 1, 3);
  return IsWord(scheme, "sip") || IsWord(scheme, "tel") || IsWord(scheme, "urn") ||
         IsWord(scheme, "rts") || scheme == "* R";
}

std::optional<Message> Message::Parse(std::string_view text, bool is_datagram) {
  if (!StartsLikeMessage(text)) return std::nullopt;
  const size_t body = BodyOffset(text.substr(0, kMaxMessageBytes));
  if (body == kNone) return std::nullopt;
  Message message;
  message.headers = text.substr(0, body);
  std::string_view line = TakeUntil('\n', &message.headers);
  message.is_rtsp = Contains(line, "RTSP/");
  message.method = TakeWord(&line);
  message.uri = TakeWord(&line);
  std::string_view cseq = message.Header("cseq");
  message.cseq = NumberIn(TakeWord(&cseq), UINT32_MAX).value_or(0);
  if (Contains(message.method, "/")) {
    message.status = NumberIn(message.uri, 999).value_or(999);
    message.method = TakeWord(&cseq);
  }
  const size_t left = text.size() - body;
  const auto declared = NumberIn(message.Header("content-length", "l"), UINT32_MAX);
  const size_t length = is_datagram ? left : declared.value_or(message.is_rtsp ? 0 : left);
  if (length > left) return std::nullopt;
  message.body = text.substr(body, length);
  message.size = body + length;
  return message;
}

std::string_view Message::Header(std::string_view name, std::string_view compact) const {
  for (std::string_view rest = headers; !rest.empty();) {
    size_t end = rest.find('\n');
    while (end < rest.size() - 1 && (rest[end + 1] == ' ' || rest[end + 1] == '\t')) {
      end = rest.find('\n', end + 1);
    }
    std::string_view line = rest.substr(0, end);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const std::string_view found = TakeUntil(':', &line);
    if (IsWord(found, name) || (!compact.empty() && IsWord(found, compact))) return Unfolded(line);
  }
  return {};
}

Party::Party(std::string_view header) {
  // A display name in quotes may hold anything.
  if (StartsWith(header, "\"")) {
    size_t at = 1;
    while (at < header.size() && header[at] != '"') at += header[at] == '\\' ? 2 : 1;
    header.remove_prefix(std::min(at + 1, header.size()));
  }
  const size_t open = header.find('<');
  if (open != kNone) header.remove_prefix(open + 1);
  uri = Unfolded(TakeUntil(open != kNone ? '>' : ';', &header));
  tag = ParameterIn(header, "tag");
}

}  // namespace tfext::capture
