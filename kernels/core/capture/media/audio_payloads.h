// Takes the payloads of audio packets apart: RFC 3551, 3952 (iLBC), 4867 (AMR) and 7587 (Opus).

#ifndef KERNELS_CORE_CAPTURE_MEDIA_AUDIO_PAYLOADS_H_
#define KERNELS_CORE_CAPTURE_MEDIA_AUDIO_PAYLOADS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/capture/media/payload_format.h"
#include "kernels/core/capture/media/recycling.h"

namespace tfext::capture {

using Samples = std::vector<int16_t, Recycling<int16_t>>;

// What a decoder takes in one step.
struct CodedFrame {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.codec, self.samples, self.bytes);
    const CodecFacts& facts = FactsOf(self.codec);
    archive.Require(facts.kind == CodecFacts::kAudio && facts.decoder != nullptr &&
                    self.samples <= kMaxSamples);
  }

  // More than the largest datagram holds at two bits a sample.
  static constexpr uint32_t kMaxSamples = uint32_t{1} << 19U;

  Codec codec = Codec::kOther;
  uint32_t samples = 0;
  // Empty where the sender describes or skips a silence.
  std::string bytes;
};

// A packet's audio: as samples if we decode it ourselves, and else as frames.
struct Sound {
  int64_t length = 0;
  Samples samples;
  std::vector<CodedFrame> frames;
};

// Nothing if the payload does not fit the format, which is one of audio. Channels are averaged.
std::optional<Sound> Unpack(const PayloadFormat& format, std::string_view payload);

// Whether the size of a payload tells its duration, and that duration by the RTP clock. It is 0 for
// a size that is not a number of whole frames.
bool HasFixedSize(const PayloadFormat& format);
uint32_t TicksIn(const PayloadFormat& format, size_t bytes);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_AUDIO_PAYLOADS_H_
