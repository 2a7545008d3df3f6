// The block format: draft-ietf-opsawg-pcapng.

#ifndef KERNELS_CORE_CAPTURE_PCAPNG_H_
#define KERNELS_CORE_CAPTURE_PCAPNG_H_

#include <memory>
#include <string_view>

#include "kernels/core/capture/container.h"

namespace tfext {

bool HasPcapngMagic(std::string_view head);

std::unique_ptr<Container> OpenPcapng(InputStream* input);

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_PCAPNG_H_
