#ifndef KERNELS_CORE_IO_DECOMPRESSOR_H_
#define KERNELS_CORE_IO_DECOMPRESSOR_H_

#include <algorithm>
#include <memory>
#include <string_view>

#include "kernels/core/base/status.h"

namespace tfext::io {

// The last two are recognised only so that an error can name them.
enum class Compression { kNone, kGzip, kZlib, kZstd, kLz4, kXz, kBzip2, kLegacyLz4, kSnappy };

const char* CompressionName(Compression compression);

// Recognises a compression by the first bytes of a file. Four are enough for those that are
// decoded, and more make a mistake less likely.
Compression SniffCompression(std::string_view head);

// Decodes any number of members or frames, one after another.
class Decompressor {
 public:
  // Null for kNone.
  static std::unique_ptr<Decompressor> For(Compression compression);

  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  // Takes bytes from the front of `input` and writes up to `capacity`. `*written` counts on
  // failure too. With empty input it hands over what it still holds.
  virtual Status Decode(std::string_view* input, char* output, size_t capacity,
                        size_t* written) = 0;

  // Whether the input could rightly end here.
  virtual bool at_boundary() const = 0;

 protected:
  static Status Damaged(Compression compression, const char* reason) {
    return DataLoss("the ", CompressionName(compression), " data is damaged (", reason, ")");
  }

  // Tape and block devices pad with zeros, which gzip and xz ignore too.
  static void SkipPadding(std::string_view* input) {
    input->remove_prefix(std::min(input->find_first_not_of('\0'), input->size()));
  }
};

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_DECOMPRESSOR_H_
