#ifndef KERNELS_CORE_CAPTURE_MEDIA_RTP_STREAM_H_
#define KERNELS_CORE_CAPTURE_MEDIA_RTP_STREAM_H_

#include <cstdint>
#include <deque>
#include <string>

#include "kernels/core/base/reporter.h"
#include "kernels/core/capture/media/audio_fields.h"
#include "kernels/core/capture/media/audio_track.h"

namespace tfext::capture {

// One SSRC on one route: sorts its packets by format, and turns its track into rows.
class RtpStream {
 public:
  // What each call needs, and every stream has in common or knows by its place in a table.
  struct Context {
    const StreamKey& key;
    const TrackOptions& options;
    std::deque<AudioRow>* rows;
    Reporter* reporter;
  };

  // Takes what is newer than the last description. A later one overrides.
  void Describe(const Media& media);
  // `fallback` has the formats of types that no SDP describes.
  void Add(const RtpPacket& packet, int64_t time, const PayloadFormats& fallback,
           const Context& context);

  // Releases the chunks that end by `position`.
  void Release(int64_t position, const Context& context);
  void Close(const Context& context);

  const AudioTrack& track() const { return track_; }

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.media_, self.track_, self.payload_type_, self.reported_types_);
  }

 private:
  PayloadFormat FormatOf(const RtpPacket& packet, const PayloadFormats& fallback) const;
  void ReportUndecoded(uint8_t payload_type, const PayloadFormat& format, const Context& context);
  void Deliver(Clip clip, const Context& context) const;

  Media media_;
  AudioTrack track_;
  uint8_t payload_type_ = 0;
  std::string reported_types_;
};

// "RTP stream 0x1234abcd from 192.0.2.1:5004 to 192.0.2.2:5006"
std::string NameOf(const StreamKey& key);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_RTP_STREAM_H_
