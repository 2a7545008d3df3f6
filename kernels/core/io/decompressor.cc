#include "kernels/core/io/decompressor.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <climits>

#include "kernels/core/io/gzip.h"

namespace tfext::io {
namespace {

// zstd's own default. `xz -9` needs half of it.
constexpr uint64_t kMaxWindowMiB = 128;

Status NoMemory() { return {Code::kResourceExhausted, "no memory to decompress"}; }

Status WindowTooLarge(Compression compression, const char* command) {
  return InvalidArgument("the ", CompressionName(compression), " data needs a window of more than ",
                         kMaxWindowMiB, " MiB, which is the limit; unpack it with `", command,
                         "`, or compress it with a smaller window");
}

// For zlib and the libraries that have copied its interface, whose `Stream` decodes one member.
template <typename Stream>
class MemberDecoder : public Decompressor {
 public:
  Status Decode(std::string_view* input, char* output, size_t capacity, size_t* written) final {
    *written = 0;
    if (!in_member_) {
      SkipPadding(input);
      if (input->empty()) return {};
      if (!BeginMember()) return NoMemory();
      in_member_ = true;
    }
    const auto offered = static_cast<unsigned>(std::min<size_t>(input->size(), UINT_MAX));
    const auto room = static_cast<unsigned>(std::min<size_t>(capacity, UINT_MAX));
    // bzip2 does not declare its input const.
    stream_.next_in = reinterpret_cast<decltype(stream_.next_in)>(const_cast<char*>(input->data()));
    stream_.avail_in = offered;
    stream_.next_out = reinterpret_cast<decltype(stream_.next_out)>(output);
    stream_.avail_out = room;
    Status status = Run();
    input->remove_prefix(offered - stream_.avail_in);
    *written = room - stream_.avail_out;
    return status;
  }

  bool at_boundary() const final { return !in_member_; }

 protected:
  // False without memory.
  virtual bool BeginMember() = 0;
  // Calls the library once, and clears in_member_ at the member's end.
  virtual Status Run() = 0;

  Stream stream_{};
  bool in_member_ = false;
};

// ISA-L reads past the end of a zlib member, and could not give those bytes back for the next.
class ZlibDecoder final : public MemberDecoder<z_stream> {
 public:
  ZlibDecoder() { inflateInit(&stream_); }
  ~ZlibDecoder() override { inflateEnd(&stream_); }

 private:
  bool BeginMember() override { return inflateReset(&stream_) == Z_OK; }

  Status Run() override {
    const int result = inflate(&stream_, Z_NO_FLUSH);
    in_member_ = result != Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR) return {};
    if (result == Z_MEM_ERROR) return NoMemory();
    return Damaged(Compression::kZlib, stream_.msg != nullptr ? stream_.msg : zError(result));
  }
};

class XzDecoder final : public MemberDecoder<lzma_stream> {
 public:
  ~XzDecoder() override { lzma_end(&stream_); }

 private:
  bool BeginMember() override {
    // The limit covers the decoder's own tables as well.
    return lzma_stream_decoder(&stream_, (kMaxWindowMiB + 1) << 20U, 0) == LZMA_OK;
  }

  Status Run() override {
    const lzma_ret result = lzma_code(&stream_, LZMA_RUN);
    in_member_ = result != LZMA_STREAM_END;
    if (result == LZMA_OK || result == LZMA_STREAM_END || result == LZMA_BUF_ERROR) return {};
    if (result == LZMA_MEM_ERROR) return NoMemory();
    if (result == LZMA_MEMLIMIT_ERROR) return WindowTooLarge(Compression::kXz, "xz -d");
    if (result == LZMA_OPTIONS_ERROR) return InvalidArgument("the xz data has an unknown filter");
    return Damaged(Compression::kXz, result == LZMA_FORMAT_ERROR ? "no header" : "corrupt data");
  }
};

class Bzip2Decoder final : public MemberDecoder<bz_stream> {
 public:
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  bool BeginMember() override {
    BZ2_bzDecompressEnd(&stream_);
    return BZ2_bzDecompressInit(&stream_, /*verbosity=*/0, /*small=*/0) == BZ_OK;
  }

  Status Run() override {
    const int result = BZ2_bzDecompress(&stream_);
    in_member_ = result != BZ_STREAM_END;
    if (result == BZ_OK || result == BZ_STREAM_END) return {};
    if (result == BZ_MEM_ERROR) return NoMemory();
    return Damaged(Compression::kBzip2,
                   result == BZ_DATA_ERROR_MAGIC ? "no header" : "corrupt data");
  }
};

// For zstd and lz4, which do not count what a failing call wrote. So they get no more input than
// they ask for, one block, and only after they have handed over all that they hold.
class FrameDecoder : public Decompressor {
 public:
  explicit FrameDecoder(size_t block_header_size) : block_header_size_(block_header_size) {}

  Status Decode(std::string_view* input, char* output, size_t capacity, size_t* written) final {
    *written = 0;
    Call call{input->data(), holds_output_ ? 0 : std::min(input->size(), wanted_), output,
              capacity};
    if (call.input_size == 0 && !holds_output_) return {};
    TFEXT_RETURN_IF_ERROR(Run(&call));
    input->remove_prefix(call.input_size);
    *written = call.output_size;
    at_boundary_ = call.wanted == 0;
    holds_output_ = !at_boundary_ && *written == capacity;
    // The request covers the next block's header as well, which may be the damaged part.
    wanted_ = call.wanted > block_header_size_ ? call.wanted - block_header_size_ : 1;
    return {};
  }

  bool at_boundary() const final { return at_boundary_; }

 protected:
  // The sizes are what is offered, and afterwards what was used.
  struct Call {
    const char* input;
    size_t input_size;
    char* output;
    size_t output_size;
    // How much input the library asks for next; 0 at the end of a frame.
    size_t wanted = 0;
  };

  virtual Status Run(Call* call) = 0;

 private:
  size_t block_header_size_;
  size_t wanted_ = 1;
  bool holds_output_ = false;
  bool at_boundary_ = false;
};

class ZstdDecoder final : public FrameDecoder {
 public:
  ZstdDecoder() : FrameDecoder(3), context_(ZSTD_createDCtx()) {}
  ~ZstdDecoder() override { ZSTD_freeDCtx(context_); }

 private:
  Status Run(Call* call) override {
    if (context_ == nullptr) return NoMemory();
    ZSTD_inBuffer in{call->input, call->input_size, 0};
    ZSTD_outBuffer out{call->output, call->output_size, 0};
    call->wanted = ZSTD_decompressStream(context_, &out, &in);
    call->input_size = in.pos;
    call->output_size = out.pos;
    switch (ZSTD_getErrorCode(call->wanted)) {
      case ZSTD_error_no_error:
        return {};
      case ZSTD_error_memory_allocation:
        return NoMemory();
      case ZSTD_error_frameParameter_windowTooLarge:
        return WindowTooLarge(Compression::kZstd, "zstd -d --long=31");
      default:
        return Damaged(Compression::kZstd, ZSTD_getErrorName(call->wanted));
    }
  }

  ZSTD_DCtx* context_;
};

class Lz4Decoder final : public FrameDecoder {
 public:
  Lz4Decoder() : FrameDecoder(4) { LZ4F_createDecompressionContext(&context_, LZ4F_VERSION); }
  ~Lz4Decoder() override { LZ4F_freeDecompressionContext(context_); }

 private:
  Status Run(Call* call) override {
    if (context_ == nullptr) return NoMemory();
    call->wanted = LZ4F_decompress(context_, call->output, &call->output_size, call->input,
                                   &call->input_size, nullptr);
    if (LZ4F_isError(call->wanted) == 0) return {};
    // The codes themselves are not part of the stable interface.
    const char* const name = LZ4F_getErrorName(call->wanted);
    if (name == std::string_view("ERROR_allocation_failed")) return NoMemory();
    return Damaged(Compression::kLz4, name);
  }

  LZ4F_dctx* context_ = nullptr;
};

class Refuser final : public Decompressor {
 public:
  explicit Refuser(Compression compression) : compression_(compression) {}

  Status Decode(std::string_view*, char*, size_t, size_t* written) override {
    *written = 0;
    return InvalidArgument("the file is compressed with ", CompressionName(compression_),
                           ", which is not supported; unpack it, or use gzip, zstd, lz4, xz or",
                           " bzip2");
  }

  bool at_boundary() const override { return false; }

 private:
  Compression compression_;
};

}  // namespace

std::unique_ptr<Decompressor> Decompressor::For(Compression compression) {
  switch (compression) {
    case Compression::kNone:
      return nullptr;
    case Compression::kGzip:
      return NewGzipDecoder();
    case Compression::kZlib:
      return std::make_unique<ZlibDecoder>();
    case Compression::kZstd:
      return std::make_unique<ZstdDecoder>();
    case Compression::kLz4:
      return std::make_unique<Lz4Decoder>();
    case Compression::kXz:
      return std::make_unique<XzDecoder>();
    case Compression::kBzip2:
      return std::make_unique<Bzip2Decoder>();
    default:
      return std::make_unique<Refuser>(compression);
  }
}

}  // namespace tfext::io
