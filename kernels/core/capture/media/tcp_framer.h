#ifndef KERNELS_CORE_CAPTURE_MEDIA_TCP_FRAMER_H_
#define KERNELS_CORE_CAPTURE_MEDIA_TCP_FRAMER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/capture/media/message.h"
#include "kernels/core/capture/media/route.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

// Puts TCP segments in order, and cuts them into SIP and RTSP messages, RTSP's "$" frames, and the
// frames of RFC 4571. Only connections that look like one of those take any memory.
class TcpFramer {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void OnMessage(const Route& route, const Message& message) = 0;
    // `channel` is RTSP's, or kNoChannel.
    virtual void OnFrame(const Route& route, int channel, std::string_view frame, int64_t time) = 0;
    // Bytes between messages or frames are missing from the capture, or are neither.
    virtual void OnGap(const Route& route) = 0;
  };

  struct Segment {
    uint32_t sequence;
    std::string_view payload;
    int64_t time;
    bool is_syn;
    // By its ports, the connection is one of calls. It is then followed from its first byte.
    bool is_expected;
  };

  void Add(const Route& route, const Segment& segment, Listener* listener);
  // At the end of the input: reads what waits behind missing segments, and forgets everything.
  void Flush(Listener* listener);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.connections_);
    archive.Since(2, self.bytes_);
  }

 private:
  struct Early {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.sequence, self.time, self.payload);
    }

    uint32_t sequence = 0;
    int64_t time = 0;
    std::string payload;
  };

  // One direction.
  struct Connection {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.unfinished, self.next);
      archive.Since(2, self.early, self.ssrc, self.items, self.is_proven, self.is_lost,
                    self.counted);
    }

    std::string unfinished;
    // The sequence number that continues it.
    uint32_t next = 0;
    // The segments behind one that has not come, in order.
    std::vector<Early> early;
    // Of the latest RTP frame. It helps to find a frame after a gap.
    uint32_t ssrc = 0;
    uint32_t items = 0;
    // It has held a message, or two frames of one stream.
    uint8_t is_proven = 0;
    // `unfinished` need not start with a message or frame.
    uint8_t is_lost = 0;
    // Its share of bytes_.
    uint64_t counted = 0;
  };

  using Table = RecencyMap<Route, Connection>;

  static void Continue(Table::Entry entry, uint32_t sequence, std::string_view payload,
                       int64_t time, Listener* listener);
  static void ReadEarly(Table::Entry entry, bool skip_gaps, Listener* listener);
  static size_t ReadItem(Table::Entry entry, std::string_view bytes, int64_t time,
                         Listener* listener);
  void Close(Table::Entry entry, Listener* listener);

  Table connections_;
  uint64_t bytes_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_TCP_FRAMER_H_
