// Makes frames of the packets of H.264 (RFC 6184, without interleaving) and VP8 (RFC 7741).

#ifndef KERNELS_CORE_CAPTURE_MEDIA_VIDEO_PAYLOADS_H_
#define KERNELS_CORE_CAPTURE_MEDIA_VIDEO_PAYLOADS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/core/capture/media/payload_format.h"

namespace tfext::capture {

constexpr size_t kMaxFrameBytes = size_t{16} << 20U;

struct CodedPicture {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.data, self.is_key, self.is_whole);
  }

  // Annex B, or a VP8 frame.
  std::string data;
  // Decoding can start here.
  uint8_t is_key = 0;
  // No packet of it is missing.
  uint8_t is_whole = 0;
};

// Takes the payloads of one frame after another, in order.
class FrameBuilder {
 public:
  // False if the payload does not fit the format, or the frame grows too large. It is then a loss.
  bool Add(const PayloadFormat& format, std::string_view payload);
  // A packet within the frame, or at its end, is missing.
  void Lose();
  // Ends the frame. Nothing if it has no picture. Parameter sets then wait for the next one.
  std::optional<CodedPicture> Finish();

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.data_, self.fragment_, self.parameter_sets_, self.announced_, self.flags_);
  }

 private:
  struct Flags {
    uint8_t has_picture;
    uint8_t has_start;
    uint8_t has_loss;
    uint8_t is_key;
    uint8_t has_sequence_set;
    uint8_t has_picture_set;
  };

  bool AddVp8(std::string_view payload);
  bool AddH264(std::string_view payload);
  bool AddUnit(std::string_view unit);
  void Remember(std::string_view unit);

  std::string data_;
  // The start of a fragmented unit.
  std::string fragment_;
  // The latest of H.264, by type and id, and the SDP's list that has been read into them.
  std::map<uint32_t, std::string> parameter_sets_;
  std::string announced_;
  Flags flags_{};
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_VIDEO_PAYLOADS_H_
