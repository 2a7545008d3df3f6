#ifndef KERNELS_CORE_CAPTURE_MEDIA_STREAM_CONTEXT_H_
#define KERNELS_CORE_CAPTURE_MEDIA_STREAM_CONTEXT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/base/reporter.h"
#include "kernels/core/capture/media/ffmpeg.h"
#include "kernels/core/capture/media/route.h"
#include "kernels/core/capture/media/sdp.h"

namespace tfext::capture {

// What the datasets of audio and of video are both told.
struct MediaOptions {
  int64_t reorder_ms = 0;
  int64_t max_gap_ms = 0;
  uint64_t idle_timeout_ns = 0;
  size_t max_streams = 1;
  // For types that no SDP describes.
  PayloadFormats formats;
  std::vector<std::string> srtp_keys;
  // Where PyAV keeps FFmpeg's libraries. Empty without PyAV.
  std::string ffmpeg_folder;
};

// What the parts of a stream need of the stream and its tracker.
struct StreamContext {
  const PayloadFormat& FormatOf(uint8_t payload_type) const {
    return capture::FormatOf(payload_type, media.formats, options.formats);
  }

  // Counts packets or frames under the name `what`. The first of a name brings a warning, of the
  // stream's name and these parts.
  template <typename... Parts>
  void Undecoded(const std::string& what, int64_t count, const Parts&... parts) const {
    if (count > 0 && reporter->CountUndecoded(what, count)) Warn(parts...);
  }

  template <typename... Parts>
  void Warn(const Parts&... parts) const {
    reporter->Warn(Cat(NameOf(key), ": ", parts...));
  }

  // Counts a packet in a format that is not decoded. `why` is for a format that has a name.
  void LeaveOut(uint8_t payload_type, const PayloadFormat& format, const std::string& why) const {
    const std::string type = Cat("payload type ", payload_type);
    if (format.name.empty()) {
      return Undecoded("RTP " + type, 1, type, " is left out, because it is described by no SDP;",
                       " payload_types= can name it");
    }
    const std::string name = Quoted(format.name);
    Undecoded("RTP " + name, 1, type, " is left out, because it is ", name, ", ", why);
  }

  const StreamKey& key;
  const Media& media;
  const MediaOptions& options;
  Codecs* codecs;
  Reporter* reporter;
};

// Which stream a row is from.
struct StreamHead {
  static StreamHead Of(const StreamContext& context, uint8_t payload_type, Codec codec) {
    const Media& media = context.media;
    return {context.key, payload_type, codec, media.knows_caller != 0 ? media.side : kUnknownSide,
            media.call};
  }

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.key, self.payload_type);
    archive.Since(2, self.codec, self.side, self.call);
  }

  StreamKey key{};
  uint8_t payload_type = 0;
  Codec codec = Codec::kOther;
  int8_t side = kUnknownSide;
  CallNames call;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_STREAM_CONTEXT_H_
