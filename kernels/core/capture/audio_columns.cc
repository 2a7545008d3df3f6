#include "kernels/core/capture/audio_columns.h"

#include <algorithm>

namespace tfext {
namespace {

// write(samples, cells) fills in what was received. The rest is zero.
template <typename T, typename Write>
Status EmitSamples(const std::deque<AudioRow>& rows, Columns* columns, const Write& write) {
  return columns->AddRagged<T>([&](size_t row) { return rows[row].clip.length; },
                               [&](size_t row, T* cells) {
                                 const Clip& clip = rows[row].clip;
                                 std::fill_n(cells, clip.length, T{});
                                 for (const auto& [at, samples] : clip.pieces)
                                   write(samples, cells + at);
                               });
}

}  // namespace

Status EmitAudioColumn(std::string_view name, const std::deque<AudioRow>& rows, Columns* columns) {
  const auto numbers = [&](const auto& get) { return columns->AddNumbers<int32_t>(get); };
  const auto longs = [&](const auto& get) { return columns->AddNumbers<int64_t>(get); };
  const auto endpoint = [&](size_t row) -> const Endpoint& {
    return rows[row].key.route[name[0] == 's' ? 0 : 1];
  };
  if (name == "ssrc") return longs([&](size_t row) { return rows[row].key.ssrc; });
  if (name == "start_ns") return longs([&](size_t row) { return rows[row].clip.start_ns; });
  if (name == "payload_type") return numbers([&](size_t row) { return rows[row].payload_type; });
  if (name == "sample_rate") return numbers([&](size_t row) { return rows[row].sample_rate; });
  if (name == "src_port" || name == "dst_port") {
    return numbers([&](size_t row) { return endpoint(row).port; });
  }
  if (name == "src_ip" || name == "dst_ip") {
    return columns->AddAddresses([&](size_t row) -> auto& { return endpoint(row).ip; });
  }
  if (name == "audio") {
    return EmitSamples<int16_t>(rows, columns, [](const auto& samples, int16_t* cells) {
      std::copy(samples.begin(), samples.end(), cells);
    });
  }
  if (name == "received") {
    return EmitSamples<bool>(rows, columns, [](const auto& samples, bool* cells) {
      std::fill_n(cells, samples.size(), true);
    });
  }
  if (name != "dtmf") return InvalidArgument("audio has no field ", Quoted(name));
  std::vector<std::string_view> digits(columns->rows());
  for (size_t row = 0; row < digits.size(); ++row) digits[row] = rows[row].clip.dtmf;
  return columns->AddStrings(digits);
}

}  // namespace tfext
