#include "kernels/core/capture/media/resampler.h"

#include <algorithm>
#include <new>
#include <numeric>

namespace tfext::capture {

int64_t Resampler::Rates::Scaled(int64_t position) const {
  return static_cast<int64_t>((__int128{position} * to + from - 1) / from);
}

int64_t Resampler::Rates::Unscaled(int64_t position) const {
  return static_cast<int64_t>(__int128{position} * from / to);
}

// FFmpeg's filter is a little over 32 samples long at the lower rate.
int64_t Resampler::Rates::reach() const {
  return from == to ? 0 : int64_t{24} * ((from + to - 1) / to);
}

int64_t Resampler::Rates::period() const { return from / std::gcd(from, to); }

Resampler::~Resampler() {
  for (auto& entry : contexts_) codecs_->ffmpeg()->swr_free(&entry.second);
}

Samples Resampler::Resample(const Pieces& audio, int64_t length, Rates rates, int64_t begin,
                            int64_t end) {
  constexpr size_t kMaxContexts = 16;
  const Ffmpeg* const ffmpeg = codecs_->ffmpeg();
  if (ffmpeg == nullptr) return {};
  if (contexts_.size() > kMaxContexts) {
    ffmpeg->swr_free(&contexts_.begin()->second);
    contexts_.erase(contexts_.begin());
  }
  void*& context = contexts_[{rates.from, rates.to}];
  if (context == nullptr) {
    context = ffmpeg->swr_alloc();
    if (context == nullptr) throw std::bad_alloc();
    for (const auto& [side, rate] : {std::pair("in_", rates.from), std::pair("out_", rates.to)}) {
      ffmpeg->av_opt_set(context, Cat(side, "chlayout").c_str(), "mono", 0);
      ffmpeg->av_opt_set(context, Cat(side, "sample_fmt").c_str(), "s16", 0);
      ffmpeg->av_opt_set(context, Cat(side, "sample_rate").c_str(), Cat(rate).c_str(), 0);
    }
  }
  if (ffmpeg->swr_init(context) != 0) throw std::bad_alloc();

  const int64_t reach = rates.reach();
  const int64_t stop = std::min(rates.Unscaled(end) + reach, length);
  // The resampler gives nothing for less than its filter's length. So a short stretch starts
  // earlier, and only audio that is shorter as a whole is filled up with silence.
  const int64_t wanted = std::min(rates.Unscaled(begin) - reach, stop - 3 * reach);
  const int64_t first = std::max<int64_t>(wanted, 0) / rates.period() * rates.period();
  Samples old(std::max(stop - first, 3 * reach));
  for (auto piece = FirstReaching(audio, first); piece != audio.end() && piece->first < stop;
       ++piece) {
    const int64_t from = std::max(piece->first, first);
    std::copy_n(piece->second.begin() + (from - piece->first), std::min(EndOf(*piece), stop) - from,
                old.begin() + (from - first));
  }
  const int64_t skipped = begin - rates.Scaled(first);
  Samples made(skipped + end - begin);
  int16_t* out = made.data();
  const int16_t* in = old.data();
  const auto room = static_cast<int>(made.size());
  const int count =
      std::max(ffmpeg->swr_convert(context, &out, room, &in, static_cast<int>(old.size())), 0);
  out += count;
  if (count < room) ffmpeg->swr_convert(context, &out, room - count, nullptr, 0);
  made.erase(made.begin(), made.begin() + skipped);
  return made;
}

}  // namespace tfext::capture
