#include "kernels/core/capture/media/audio_fields.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "kernels/core/capture/media/stream_fields.h"

namespace tfext::capture {
namespace {

// Writes each sample, or for a bool that it was received.
template <int kStep, typename T>
void Spread(const Samples& samples, T* out) {
  constexpr bool kIsFlag = std::is_same_v<T, bool>;
  if constexpr (kStep > 1) {
    const int16_t* const from = samples.data();
    for (size_t i = 0, size = samples.size(); i < size; ++i) out[kStep * i] = kIsFlag ? 1 : from[i];
  } else if constexpr (kIsFlag) {
    std::memset(out, 1, samples.size());
  } else {
    std::copy(samples.begin(), samples.end(), out);
  }
}

// A value for each sample of each channel, which is zero where none was received.
template <typename T, int kChannels>
AudioField SampleField(const char* name) {
  const auto with_channels = [](int64_t samples) {
    return kChannels == 1 ? batch::Shape{samples} : batch::Shape{samples, kChannels};
  };
  const auto emit = [=](const RecyclingDeque<AudioRow>& rows, batch::RowWriter* writer) -> Status {
    const auto length = [&](size_t row) { return rows[row].clip.length; };
    int64_t total = 0;
    for (size_t row = 0; row < writer->rows(); ++row) total += length(row);
    void* memory = nullptr;
    TFEXT_RETURN_IF_ERROR(
        writer->sink()->Allocate(batch::TypeOf<T>(), with_channels(total), &memory));
    T* cells = static_cast<T*>(memory);
    for (size_t row = 0; row < writer->rows(); cells += kChannels * length(row++)) {
      const Clip& clip = rows[row].clip;
      std::memset(cells, 0, kChannels * clip.length * sizeof(T));
      for (int channel = 0; channel < kChannels; ++channel) {
        for (const auto& [at, samples] : channel == 0 ? clip.pieces : clip.second_channel) {
          T* const first = cells + kChannels * at + channel;
          Spread<kChannels>(samples, first);
        }
      }
    }
    return writer->AddRowSplits(length);
  };
  return {{name, batch::TypeOf<T>(), with_channels(batch::kAnySize), batch::Layout::kRagged}, emit};
}

template <typename T>
AudioField SampleField(const char* name, bool per_call) {
  return per_call ? SampleField<T, 2>(name) : SampleField<T, 1>(name);
}

}  // namespace

std::vector<AudioField> AudioFields(bool per_call) {
  using F = AudioField;
  using Row = const AudioRow&;
  std::vector<F> fields = StreamFields<F>();
  fields.insert(
      fields.end(),
      {
          F::Number<int32_t>("sample_rate", [](Row row) { return row.sample_rate; }),
          F::Number<int64_t>("start_ns", [](Row row) { return row.clip.start_ns; }),
          SampleField<int16_t>("audio", per_call),
          SampleField<bool>("received", per_call),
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
