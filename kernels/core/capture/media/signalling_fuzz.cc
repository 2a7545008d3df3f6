// SIP, RTSP and SDP. The input is messages with a NUL between them.

#include "kernels/core/capture/media/rtsp_sessions.h"
#include "kernels/core/capture/media/sip_dialogs.h"
#include "kernels/core/capture/media/words.h"
#include "kernels/core/testing/fuzzing.h"

std::vector<std::string> tfext::StartingInputs() {
  const std::string next(1, '\0');
  const std::string parties =
      "\r\ni: 1\r\nFrom: \"A\\\"\"\r\n <sip:a>;tag=1\r\nt: sip:b\r\nCSeq: 1 INVITE\r\n";
  const std::string sdp =
      "\r\na=group:BUNDLE 0 1\r\nc=IN IP4 192.0.2.2\r\nm=audio 6004 RTP/AVP 96\r\na=mid:0\r\n"
      "a=rtpmap:96 AMR/8000/1\r\na=fmtp:96 octet-align=1\r\na=control:x\r\nm=video 6004 RTP/SAVP "
      "97\r\n"
      "a=mid:1\r\na=candidate:1 1 udp 1 ::1 5004\r\na=crypto:1 X inline:" +
      std::string(40, 'A') + "|2^20\r\n";
  return {
      "INVITE sip:b SIP/2.0" + parties + sdp + next + "SIP/2.0 200 OK" + parties + sdp + next +
          "INFO sip:b SIP/2.0" + parties + "c: application/dtmf-relay\r\n\r\nSignal=5\r\n",
      "RTSP/1.0 200 OK\r\n" + sdp + next + "SETUP rtsp://a/x RTSP/1.0\r\nCSeq: 2\r\n\r\n" + next +
          "RTSP/1.0 200 OK\r\nCSeq: 2\r\nTransport: RTP/AVP;interleaved=0-1;client_port=8\r\n\r\n"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  const Route route = {Endpoint{{}, 554}, Endpoint{{}, 554}};
  Directory directory;
  SipDialogs dialogs;
  RtspSessions sessions;
  uint64_t serial = 0;
  for (std::string_view rest(reinterpret_cast<const char*>(data), size); !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    // A copy of the exact size lets the sanitizer see a read past the end.
    const std::vector<char> copy(part.begin(), part.end());
    const std::string_view text(copy.data(), copy.size());
    if (const auto on_tcp = Message::Parse(text, /*is_datagram=*/false)) {
      Require(on_tcp->size > 0 && on_tcp->size <= text.size(), "a message lies within its bytes");
    }
    const auto message = Message::Parse(text, /*is_datagram=*/true);
    if (!message) continue;
    dialogs.Add(*message, ++serial, &directory);
    sessions.Add(route, *message, ++serial, &directory);
    for (const Section& section : ParseSdp(message->body)) {
      for (const auto& entry : section.media.formats) {
        Require(entry.second.IsSound(), "a format can be restored");
      }
      for (const Endpoint& endpoint : section.endpoints) {
        Media media;
        directory.Find({endpoint, route[0]}).Describe({endpoint, route[0]}, &media);
        Require(media.serial <= serial, "a description is of a message");
      }
    }
  }
  return 0;
}
