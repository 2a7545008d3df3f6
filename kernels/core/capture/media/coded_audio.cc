#include "kernels/core/capture/media/coded_audio.h"

#include <algorithm>
#include <cmath>

namespace tfext::capture {
namespace {

constexpr size_t kRecentFrames = 100;

bool NeedSameDecoder(const CodedFrame& one, const CodedFrame& other) {
  return one.codec == other.codec && (one.codec != Codec::kIlbc || one.samples == other.samples);
}

std::shared_ptr<Decoder> DecoderFor(const CodedFrame& frame, const Ffmpeg& ffmpeg) {
  const CodecFacts& facts = FactsOf(frame.codec);
  Decoder::Settings settings = {{"ar", Cat(facts.sample_rate)}, {"ch_layout", "mono"}};
  if (frame.codec == Codec::kIlbc) settings["block_align"] = Cat(frame.bytes.size());
  // G.722 counts the bits of a pair of samples.
  if (facts.bits != 0) {
    settings["bits_per_coded_sample"] = Cat(facts.bits * facts.sample_rate / facts.clock_rate);
  }
  return std::make_shared<Decoder>(ffmpeg, frame.codec, settings);
}

Samples Run(const CodedFrame& coded, Decoder* decoder) {
  // One channel is laid out alike in the packed and the planar formats.
  enum Format : uint8_t { kShort = 1, kFloat = 3, kPlanarShort = 6, kPlanarFloat = 8 };
  Samples samples;
  decoder->Send(coded.bytes, 0);
  while (const Decoder::Frame frame = decoder->Receive()) {
    if (frame->format == kShort || frame->format == kPlanarShort) {
      const auto* const first = reinterpret_cast<const int16_t*>(frame->data[0]);
      samples.insert(samples.end(), first, first + frame->samples);
    } else if (frame->format == kFloat || frame->format == kPlanarFloat) {
      const auto* const first = reinterpret_cast<const float*>(frame->data[0]);
      std::transform(first, first + frame->samples, std::back_inserter(samples), [](float sample) {
        return static_cast<int16_t>(std::lrint(std::clamp(sample * 32768, -32768.0F, 32767.0F)));
      });
    }
  }
  return samples;
}

}  // namespace

void CodedAudio::Decode(int64_t from, int64_t end, Codecs* codecs, Pieces* pieces) {
  while (!waiting_.empty() && waiting_.begin()->first < end) {
    auto node = waiting_.extract(waiting_.begin());
    CodedFrame& frame = node.mapped();
    const Ffmpeg* const ffmpeg = codecs->ffmpeg();
    if (ffmpeg == nullptr) {
      ++refused_;
      continue;
    }
    if (!recent_.empty() && !NeedSameDecoder(recent_.back(), frame)) {
      recent_.clear();
      decoder_.reset();
    }
    if (decoder_ == nullptr) {
      decoder_ = DecoderFor(frame, *ffmpeg);
      for (const CodedFrame& earlier : recent_) Run(earlier, decoder_.get());
    }
    const Samples samples = Run(frame, decoder_.get());
    if (samples.empty()) ++refused_;
    Insert(node.key(), samples, from, node.key() + frame.samples, pieces);
    if (recent_.size() >= kRecentFrames) recent_.pop_front();
    recent_.push_back(std::move(frame));
  }
}

bool CodedAudio::LiesWithin(int64_t from, int64_t to) const {
  return std::all_of(waiting_.begin(), waiting_.end(), [&](const auto& entry) {
    return entry.first >= from && entry.first <= to - entry.second.samples;
  });
}

}  // namespace tfext::capture
