#include "kernels/core/capture/media/media_options.h"

#include <utility>

#include "kernels/core/capture/media/words.h"
#include "kernels/core/capture/packets/capture_dataset.h"
#include "kernels/core/crypto/crypto.h"

namespace tfext::capture {
namespace {

// An entry reads "96 L16/16000".
void AddPayloadType(const std::string& entry, Options& options, PayloadFormats* formats) {
  std::string_view description = entry;
  const auto number = NumberIn(TakeWord(&description), 127);
  const PayloadFormat format = PayloadFormat::Parse(description);
  if (number && format.codec != Codec::kOther) {
    (*formats)[static_cast<uint8_t>(*number)] = format;
    return;
  }
  std::string names;
  for (int codec = 1; codec <= static_cast<int>(Codec::kVp8); ++codec) {
    names += Cat(FactsOf(static_cast<Codec>(codec)).name, ", ");
  }
  options.Fail("payload type ", entry.substr(0, entry.find(' ')), " must be one of ", names,
               "with a rate from ", kMinSampleRate, " to ", kMaxSampleRate,
               " as in 'L16/16000'; got ", Quoted(description));
}

}  // namespace

MediaOptions ReadMediaOptions(Options& options, std::string* description) {
  MediaOptions media;
  media.reorder_ms = options.Integer("reorder_ms", {0, kMaxMilliseconds});
  media.max_gap_ms = options.Integer("max_gap_ms", {0, 3600000});
  media.idle_timeout_ns = options.Timeout("idle_timeout");
  media.max_streams = options.Integer("max_streams", {1});
  *description = Cat(" ", media.reorder_ms, " ", media.max_gap_ms, " ", media.idle_timeout_ns, " ",
                     media.max_streams);
  for (const std::string& entry : options.Texts("payload_types")) {
    AddPayloadType(entry, options, &media.formats);
    *description += " " + entry;
  }
  for (const std::string& text : options.Texts("srtp_keys")) {
    std::string key = ParseSrtpKey(text);
    if (key.empty()) {
      options.Fail("srtp_keys[", media.srtp_keys.size(), "] must be a master key and its salt in",
                   " base64, as in an SDP's a=crypto line: 28, 30, 44 or 46 bytes together");
      break;
    }
    media.srtp_keys.push_back(std::move(key));
  }
  if (!media.srtp_keys.empty()) {
    options.Check(crypto::Require("srtp_keys="));
    *description += Cat(" keys ", media.srtp_keys.size());
  }
  media.ffmpeg_folder = options.Text("ffmpeg_folder");
  return media;
}

void RequireFfmpeg(std::string_view feature, const MediaOptions& media, Options& options) {
  const Ffmpeg* ffmpeg = nullptr;
  options.Check(Ffmpeg::Load(media.ffmpeg_folder, &ffmpeg).Within(feature, " "));
}

}  // namespace tfext::capture
