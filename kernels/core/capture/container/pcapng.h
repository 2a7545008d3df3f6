// The block format: draft-ietf-opsawg-pcapng.

#ifndef KERNELS_CORE_CAPTURE_CONTAINER_PCAPNG_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_PCAPNG_H_

#include <memory>
#include <string_view>

#include "kernels/core/capture/container/container.h"

namespace tfext::capture {

bool HasPcapngMagic(std::string_view head);

Status OpenPcapng(io::InputStream* input, std::unique_ptr<Container>* container);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_PCAPNG_H_
