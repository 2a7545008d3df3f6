// The format of Microsoft's Network Monitor, versions 2.0 to 2.3.

#ifndef KERNELS_CORE_CAPTURE_CONTAINER_NETMON_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_NETMON_H_

#include <memory>
#include <string_view>

#include "kernels/core/capture/container/container.h"

namespace tfext::capture {

bool HasNetmonMagic(std::string_view head);

// Reads the file header from a stream that has the magic number.
Status OpenNetmon(io::InputStream* input, std::unique_ptr<Container>* container);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_NETMON_H_
