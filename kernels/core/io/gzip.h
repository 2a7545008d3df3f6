#ifndef KERNELS_CORE_IO_GZIP_H_
#define KERNELS_CORE_IO_GZIP_H_

#include <memory>

#include "kernels/core/io/decompressor.h"

namespace tfext::io {

// Inflates with ISA-L, which is more than twice as fast as zlib.
std::unique_ptr<Decompressor> NewGzipDecoder();

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_GZIP_H_
