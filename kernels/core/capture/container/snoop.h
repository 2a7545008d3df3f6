// The format of Solaris's snoop: RFC 1761.

#ifndef KERNELS_CORE_CAPTURE_CONTAINER_SNOOP_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_SNOOP_H_

#include <memory>
#include <string_view>

#include "kernels/core/capture/container/container.h"

namespace tfext::capture {

bool HasSnoopMagic(std::string_view head);

// Reads the file header from a stream that has the magic number.
Status OpenSnoop(io::InputStream* input, std::unique_ptr<Container>* container);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_SNOOP_H_
