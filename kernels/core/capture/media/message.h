// The text messages of SIP (RFC 3261) and RTSP (RFC 2326), which share their syntax.

#ifndef KERNELS_CORE_CAPTURE_MEDIA_MESSAGE_H_
#define KERNELS_CORE_CAPTURE_MEDIA_MESSAGE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tfext::capture {

constexpr size_t kMaxMessageBytes = 65536;

// Whether the text starts with a request's or a response's first line, or with enough of one.
bool StartsLikeMessage(std::string_view text);

struct Message {
  // The message that `text` starts with, if it is all there. Without a Content-Length, and in a
  // datagram, the body is the rest.
  static std::optional<Message> Parse(std::string_view text, bool is_datagram);

  // The first header with this name or its compact form. It may go on over several lines.
  std::string_view Header(std::string_view name, std::string_view compact = {}) const;

  bool is_rtsp = false;
  // 0 in a request.
  uint32_t status = 0;
  // A response has the method of its CSeq header.
  std::string_view method;
  std::string_view uri;
  uint32_t cseq = 0;
  std::string_view headers;
  std::string_view body;
  // Of all its bytes.
  size_t size = 0;
};

// The parts of a From or To header, such as `"Ann" <sip:ann@example.com>;tag=1`.
struct Party {
  explicit Party(std::string_view header);

  std::string_view uri;
  std::string_view tag;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_MESSAGE_H_
