#include "kernels/core/io/decompressor.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <climits>

#include "kernels/core/base/bytes.h"

namespace tfext::io {
namespace {

class Inflater : public Decompressor {
 public:
  explicit Inflater(Compression compression) : compression_(compression) {
    constexpr int kGzipFraming = 16;
    const int window = MAX_WBITS + (compression == Compression::kGzip ? kGzipFraming : 0);
    ready_ = inflateInit2(&stream_, window) == Z_OK;
  }
  ~Inflater() override { inflateEnd(&stream_); }

  Status Decode(std::string_view* input, char* output, size_t capacity, size_t* written) override {
    *written = 0;
    if (!ready_) return {Code::kResourceExhausted, "no memory to decompress"};
    if (at_boundary_) {
      // Tape and block devices pad with zeros, which gzip ignores too.
      input->remove_prefix(std::min(input->find_first_not_of('\0'), input->size()));
      if (input->empty()) return {};
      inflateReset(&stream_);
      at_boundary_ = false;
    }
    const auto offered = static_cast<uInt>(std::min<size_t>(input->size(), UINT_MAX));
    const auto room = static_cast<uInt>(std::min<size_t>(capacity, UINT_MAX));
    stream_.next_in = reinterpret_cast<const Bytef*>(input->data());
    stream_.avail_in = offered;
    stream_.next_out = reinterpret_cast<Bytef*>(output);
    stream_.avail_out = room;
    const int result = inflate(&stream_, Z_NO_FLUSH);
    input->remove_prefix(offered - stream_.avail_in);
    *written = room - stream_.avail_out;
    at_boundary_ = result == Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR) return {};
    return DataLoss("the ", CompressionName(compression_), " data is damaged (",
                    stream_.msg != nullptr ? stream_.msg : zError(result), ")");
  }

  bool at_boundary() const override { return at_boundary_; }

 private:
  Compression compression_;
  z_stream stream_{};
  bool ready_;
  bool at_boundary_ = false;
};

class ZstdDecoder : public Decompressor {
 public:
  ZstdDecoder() : context_(ZSTD_createDCtx()) {}
  ~ZstdDecoder() override { ZSTD_freeDCtx(context_); }

  Status Decode(std::string_view* input, char* output, size_t capacity, size_t* written) override {
    *written = 0;
    if (context_ == nullptr) return {Code::kResourceExhausted, "no memory to decompress"};
    // zstd does not count what a failing call wrote. So it gets no more input than it asks for,
    // one block, and only after it has handed over all that it holds.
    ZSTD_inBuffer in{input->data(), 0, 0};
    ZSTD_outBuffer out{output, capacity, 0};
    if (!holds_output_) in.size = std::min(input->size(), wanted_);
    if (in.size == 0 && !holds_output_) return {};
    const size_t result = ZSTD_decompressStream(context_, &out, &in);
    if (ZSTD_isError(result) != 0) {
      return DataLoss("the zstd data is damaged (", ZSTD_getErrorName(result), ")");
    }
    input->remove_prefix(in.pos);
    *written = out.pos;
    at_boundary_ = result == 0;
    holds_output_ = !at_boundary_ && out.pos == capacity;
    // Its request covers the next block's header as well, which may be the damaged part.
    constexpr size_t kBlockHeader = 3;
    wanted_ = result > kBlockHeader ? result - kBlockHeader : 1;
    return {};
  }

  bool at_boundary() const override { return at_boundary_; }

 private:
  ZSTD_DCtx* context_;
  size_t wanted_ = 1;
  bool holds_output_ = false;
  bool at_boundary_ = false;
};

}  // namespace

const char* CompressionName(Compression compression) {
  constexpr const char* kNames[] = {"none", "gzip", "zlib", "zstd"};
  return kNames[static_cast<int>(compression)];
}

Compression SniffCompression(std::string_view head) {
  if (StartsWith(head, "\x1f\x8b")) return Compression::kGzip;
  const auto magic = Cursor(head).Read<uint32_t>();
  if (magic == ZSTD_MAGICNUMBER ||
      (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
    return Compression::kZstd;
  }
  // RFC 1950: method 8, a window of at most 32 KiB, no dictionary, and a multiple of 31.
  const auto header = Cursor(head, /*big_endian=*/true).Read<uint16_t>();
  return (header & 0x8f20U) == 0x0800 && header % 31 == 0 ? Compression::kZlib : Compression::kNone;
}

std::unique_ptr<Decompressor> Decompressor::For(Compression compression) {
  if (compression == Compression::kNone) return nullptr;
  if (compression == Compression::kZstd) return std::make_unique<ZstdDecoder>();
  return std::make_unique<Inflater>(compression);
}

}  // namespace tfext::io
