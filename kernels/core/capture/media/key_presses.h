// Telephone events (RFC 4733), as phones really send them.

#ifndef KERNELS_CORE_CAPTURE_MEDIA_KEY_PRESSES_H_
#define KERNELS_CORE_CAPTURE_MEDIA_KEY_PRESSES_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/capture/media/clip.h"
#include "kernels/core/capture/media/rtp.h"

namespace tfext::capture {

// By event number.
constexpr std::string_view kKeyNames = "0123456789*#ABCD";

// Makes one digit of the many packets that report a press.
class KeyPresses {
 public:
  bool empty() const { return digits_.empty(); }
  bool has_events() const { return !reports_.empty(); }

  void AddEvents(const RtpPacket& packet, int64_t time,
                 const std::function<int64_t(uint32_t timestamp)>& position_of);
  // Adds a digit. With `is_latest` it follows all others, whatever its position.
  void Add(int64_t position, char key, bool is_latest);
  // Moves the digits before `end` to a clip that starts at `start`.
  void Take(int64_t start, int64_t end, Clip* clip);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.digits_, self.reports_);
    for (const auto& digit : self.digits_) archive.Require(IsPosition(digit.first));
  }

 private:
  // What the packets with one event and one timestamp have said.
  struct Report {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.timestamp, self.duration, self.event, self.ended);
      archive.Since(2, self.marker, self.sequence, self.time);
    }

    uint32_t timestamp = 0;
    uint16_t duration = 0;
    uint8_t event = 0;
    uint8_t ended = 0;
    uint8_t marker = 0;
    // Of the latest packet.
    uint16_t sequence = 0;
    int64_t time = 0;
  };
  static_assert(!std::has_unique_object_representations_v<Report>, "it is saved by its members");

  static bool Continues(const Report& earlier, const Report& later);
  static bool IsPressedAgain(const Report& known, const Report& report);
  // Whether the report starts a press.
  bool Note(const Report& report);

  // In order of position.
  std::vector<std::pair<int64_t, char>> digits_;
  // The latest ones.
  std::vector<Report> reports_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_KEY_PRESSES_H_
