#ifndef KERNELS_CORE_BASE_CRC32C_H_
#define KERNELS_CORE_BASE_CRC32C_H_

#include <cstdint>
#include <string_view>

namespace tfext {

// CRC-32C (RFC 3720) of `bytes`, continuing from the CRC of what came before them.
uint32_t Crc32c(std::string_view bytes, uint32_t previous = 0);

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_CRC32C_H_
