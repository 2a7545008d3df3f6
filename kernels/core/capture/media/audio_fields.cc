#include "kernels/core/capture/media/audio_fields.h"

#include <algorithm>

#include "kernels/core/capture/media/stream_fields.h"

namespace tfext::capture {
namespace {

// A value for each sample of each channel: convert(sample) where one was received, and else zero.
template <typename T, int kChannels, typename Convert>
AudioField SampleField(const char* name, Convert convert) {
  const auto with_channels = [](int64_t samples) {
    return kChannels == 1 ? batch::Shape{samples} : batch::Shape{samples, kChannels};
  };
  const auto emit = [=](const std::deque<AudioRow>& rows, batch::RowWriter* writer) -> Status {
    const auto length = [&](size_t row) { return rows[row].clip.length; };
    int64_t total = 0;
    for (size_t row = 0; row < writer->rows(); ++row) total += length(row);
    void* memory = nullptr;
    TFEXT_RETURN_IF_ERROR(
        writer->sink()->Allocate(batch::TypeOf<T>(), with_channels(total), &memory));
    T* cells = static_cast<T*>(memory);
    for (size_t row = 0; row < writer->rows(); cells += kChannels * length(row++)) {
      const Clip& clip = rows[row].clip;
      std::fill_n(cells, kChannels * clip.length, T{});
      for (int channel = 0; channel < kChannels; ++channel) {
        for (const auto& [at, samples] : channel == 0 ? clip.pieces : clip.second_channel) {
          T* const first = cells + kChannels * at + channel;
          const int16_t* const from = samples.data();
          for (size_t i = 0, size = samples.size(); i < size; ++i)
            first[kChannels * i] = convert(from[i]);
        }
      }
    }
    return writer->AddRowSplits(length);
  };
  return {{name, batch::TypeOf<T>(), with_channels(batch::kAnySize), batch::Layout::kRagged}, emit};
}

template <typename T, typename Convert>
AudioField SampleField(const char* name, bool per_call, Convert convert) {
  return per_call ? SampleField<T, 2>(name, convert) : SampleField<T, 1>(name, convert);
}

}  // namespace

std::vector<AudioField> AudioFields(bool per_call) {
  using F = AudioField;
  using Row = const AudioRow&;
  std::vector<F> fields = StreamFields<AudioRow>();
  fields.insert(
      fields.end(),
      {
          F::Number<int32_t>("sample_rate", [](Row row) { return row.sample_rate; }),
          F::Number<int64_t>("start_ns", [](Row row) { return row.clip.start_ns; }),
          SampleField<int16_t>("audio", per_call, [](int16_t sample) { return sample; }),
          SampleField<bool>("received", per_call, [](int16_t) { return true; }),
          F::Text("dtmf", [](Row row) -> auto& { return row.clip.dtmf; }),
          F::Number<int64_t>("packets", [](Row row) { return row.counts.packets; }).OnRequest(),
          F::Number<int64_t>("lost_packets",
                             [](Row row) { return row.counts.expected - row.counts.packets; })
              .OnRequest(),
          F::Number<double>("jitter_ms", [](Row row) { return row.counts.jitter_ms(); })
              .OnRequest(),
      });
  return fields;
}

}  // namespace tfext::capture
