#ifndef KERNELS_CORE_CAPTURE_MEDIA_SWITCHBOARD_H_
#define KERNELS_CORE_CAPTURE_MEDIA_SWITCHBOARD_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/core/base/reporter.h"
#include "kernels/core/capture/decode/decoder.h"
#include "kernels/core/capture/media/directory.h"
#include "kernels/core/capture/media/reassembler.h"
#include "kernels/core/capture/media/rtp.h"
#include "kernels/core/capture/media/rtsp_sessions.h"
#include "kernels/core/capture/media/sip_dialogs.h"
#include "kernels/core/capture/media/tcp_framer.h"

namespace tfext::capture {

// Bytes that could be an RTP packet.
struct Arrival {
  StreamKey key;
  int channel;
  std::string_view bytes;
  bool is_cut;
  int64_t time;
  // With the padding left in the payload.
  RtpPacket header;
};

// Sorts the packets of a capture: it reads the signalling itself, and passes on what could be RTP,
// from whichever transport.
class Switchboard : private TcpFramer::Listener {
 public:
  class Receiver {
   public:
    virtual ~Receiver() = default;
    virtual void OnHeaders(const Headers& headers) = 0;
    virtual void OnArrival(const Arrival& arrival) = 0;
  };

  Switchboard(Tunnels tunnels, Reporter* reporter, Receiver* receiver)
      : tunnels_(tunnels), reporter_(reporter), receiver_(receiver) {}

  void Add(const Packet& packet, int64_t time) { Dispatch(packet, time, kMaxTunnelDepth); }
  // At the end of the input: passes on what is held.
  void Flush() { tcp_.Flush(this); }

  Directory& directory() { return directory_; }
  SipDialogs& dialogs() { return dialogs_; }
  // Of the latest message.
  uint64_t serial() const { return serial_; }

  // "ZRTP" or "DTLS-SRTP" if such a handshake has secured the route during this call, and else
  // null.
  const char* HandshakeOn(const Route& route, const CallNames& call);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.directory_, self.tcp_, self.serial_, self.fragments_);
    archive.Since(2, self.dialogs_, self.rtsp_, self.handshakes_);
  }

 private:
  struct Handshake {
    uint64_t call;
    uint64_t is_zrtp;
  };

  void Dispatch(const Packet& packet, int64_t time, int reassemblies_left);
  void AddSegment(const Route& route, const Headers& headers, std::string_view payload,
                  int64_t time);
  void AddDatagram(const Route& route, int channel, std::string_view bytes, bool is_cut,
                   int64_t time);
  void AddHandshake(const Route& route, std::string_view bytes);
  void Report(const std::string& what, const Route& route, const char* why);

  void OnMessage(const Route& route, const Message& message) override;
  void OnFrame(const Route& route, int channel, std::string_view frame, int64_t time) override;
  void OnGap(const Route& route) override;

  Tunnels tunnels_;
  Reporter* reporter_;
  Receiver* receiver_;

  Directory directory_;
  TcpFramer tcp_;
  uint64_t serial_ = 0;
  Reassembler fragments_;
  SipDialogs dialogs_;
  RtspSessions rtsp_;
  RecencyMap<Route, Handshake> handshakes_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_SWITCHBOARD_H_
