#include "kernels/core/capture/media/audio_fields.h"

#include <algorithm>

namespace tfext::capture {
namespace {

// A value for each sample. write(samples, cells) fills in what was received, and the rest is zero.
template <typename T, typename Write>
AudioField Samples(const char* name, Write write) {
  return AudioField::Ragged<T>(
      name, [](const AudioRow& row) { return row.clip.length; },
      [write](const AudioRow& row, T* cells) {
        std::fill_n(cells, row.clip.length, T{});
        for (const auto& [at, samples] : row.clip.pieces) write(samples, cells + at);
      });
}

}  // namespace

std::vector<AudioField> AudioFields() {
  using F = AudioField;
  using Row = const AudioRow&;
  return {
      F::Bytes("src_ip", [](Row row) { return row.key.route[0].ip; }),
      F::Bytes("dst_ip", [](Row row) { return row.key.route[1].ip; }),
      F::Number<int32_t>("src_port", [](Row row) { return row.key.route[0].port; }),
      F::Number<int32_t>("dst_port", [](Row row) { return row.key.route[1].port; }),
      F::Number<int64_t>("ssrc", [](Row row) { return row.key.ssrc; }),
      F::Number<int32_t>("payload_type", [](Row row) { return row.payload_type; }),
      F::Number<int32_t>("sample_rate", [](Row row) { return row.sample_rate; }),
      F::Number<int64_t>("start_ns", [](Row row) { return row.clip.start_ns; }),
      Samples<int16_t>("audio",
                       [](const auto& samples, int16_t* cells) {
                         std::copy(samples.begin(), samples.end(), cells);
                       }),
      Samples<bool>("received", [](const auto& samples,
                                   bool* cells) { std::fill_n(cells, samples.size(), true); }),
      F::Text("dtmf", [](Row row) -> auto& { return row.clip.dtmf; }),
  };
}

}  // namespace tfext::capture
