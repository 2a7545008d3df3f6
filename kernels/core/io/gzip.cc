#include "kernels/core/io/gzip.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <climits>

namespace tfext::io {
namespace {

const char* ProblemOf(int result) {
  switch (result) {
    case ISAL_INVALID_WRAPPER:
      return "incorrect header check";
    case ISAL_UNSUPPORTED_METHOD:
      return "unknown compression method";
    case ISAL_INCORRECT_CHECKSUM:
      return "incorrect data check";
    case ISAL_INVALID_LOOKBACK:
      return "invalid distance";
    default:
      return "invalid block or code";
  }
}

class GzipDecoder final : public Decompressor {
 public:
  GzipDecoder() { isal_inflate_init(&state_); }

  Status Decode(std::string_view* input, char* output, size_t capacity, size_t* written) override {
    *written = 0;
    if (part_ == Part::kBetween) {
      SkipPadding(input);
      if (input->empty()) return {};
      BeginMember();
    }
    if (result_ >= 0) Run(input, output, capacity, written);
    if (result_ >= 0) return {};
    // What was decoded before the damage comes first, and the library may still hold some.
    const size_t held = std::max(state_.tmp_out_valid - state_.tmp_out_processed, 0);
    const size_t count = std::min(held, capacity - *written);
    std::copy_n(state_.tmp_out_buffer + state_.tmp_out_processed, count, output + *written);
    state_.tmp_out_processed += static_cast<int32_t>(count);
    *written += count;
    return count < held ? Status() : Damaged(Compression::kGzip, ProblemOf(result_));
  }

  bool at_boundary() const override { return part_ == Part::kBetween; }

 private:
  enum class Part { kBetween, kHeader, kBody };

  void BeginMember() {
    isal_inflate_reset(&state_);
    isal_gzip_header_init(&header_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    part_ = Part::kHeader;
  }

  void Run(std::string_view* input, char* output, size_t capacity, size_t* written) {
    const auto offered = static_cast<uint32_t>(std::min<size_t>(input->size(), INT_MAX));
    const auto room = static_cast<uint32_t>(std::min<size_t>(capacity, INT_MAX));
    // The library does not write to its input.
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input->data()));
    state_.avail_in = offered;
    state_.next_out = reinterpret_cast<uint8_t*>(output);
    state_.avail_out = room;
    // Left to isal_inflate(), a header that arrives in two pieces would lose its flags.
    if (part_ == Part::kHeader) {
      result_ = isal_read_gzip_header(&state_, &header_);
      if (result_ == ISAL_DECOMP_OK) part_ = Part::kBody;
    }
    if (part_ == Part::kBody) result_ = isal_inflate(&state_);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");  // See Crc32c().
#endif
    // After damage, the library may leave a count that has wrapped around.
    if (result_ >= 0) input->remove_prefix(offered - state_.avail_in);
    *written = room - state_.avail_out;
    if (result_ >= 0 && state_.block_state == ISAL_BLOCK_FINISH) part_ = Part::kBetween;
  }

  inflate_state state_;
  isal_gzip_header header_{};
  Part part_ = Part::kBetween;
  // Negative from the first damage on.
  int result_ = ISAL_DECOMP_OK;
};

}  // namespace

std::unique_ptr<Decompressor> NewGzipDecoder() { return std::make_unique<GzipDecoder>(); }

}  // namespace tfext::io
