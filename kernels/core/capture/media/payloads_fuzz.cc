// The payload formats of audio and video. The input is packets, each behind a byte of its length.

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/status.h"
#include "kernels/core/capture/decode/packet_testing.h"
#include "kernels/core/capture/media/audio_payloads.h"
#include "kernels/core/capture/media/video_payloads.h"
#include "kernels/core/testing/fuzzing.h"

std::vector<std::string> tfext::StartingInputs() {
  using capture::Hex;
  return {Hex("0e f004") + std::string(12, 'a') + Hex("04 fb 03 0102"),
          Hex("0b 78 0004 67420080 0002 6880  05 0606018080  04 7c85 8899  03 7c45 aa  02 4188"),
          Hex("0c 90e0 8102 0304 000000 9d012a  03 00 0102"), "\x21\xd0" + std::string(32, 'a')};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  for (int codec = 1; codec <= static_cast<int>(Codec::kVp8); ++codec) {
    const PayloadFormat format = PayloadFormat::Parse(
        Cat(FactsOf(static_cast<Codec>(codec)).name, "/8000;sprop-parameter-sets=Z0IAgA==,aIA="));
    FrameBuilder builder;
    for (Cursor rest(std::string_view(reinterpret_cast<const char*>(data), size));
         rest.remaining() > 1;) {
      const size_t length = rest.Read<uint8_t>();
      const std::string_view bytes = rest.Take(std::min(length, rest.remaining()));
      // A copy of the exact size lets the sanitizer see a read past the end.
      const std::vector<char> copy(bytes.begin(), bytes.end());
      const std::string_view payload(copy.data(), copy.size());
      if (format.is_video() && payload.empty()) {
        const auto picture = builder.Finish();
        Require(!picture || !picture->data.empty(), "a frame has bytes");
      } else if (format.is_video()) {
        builder.Add(format, payload);
      } else if (const auto sound = format.is_audio() ? Unpack(format, payload) : std::nullopt) {
        size_t coded = 0;
        for (const CodedFrame& frame : sound->frames) coded += frame.bytes.size();
        Require(sound->length > 0 && coded <= 2 * payload.size(), "frames come from the payload");
      }
    }
  }
  return 0;
}
