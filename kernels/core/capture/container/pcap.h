// The classic format: draft-ietf-opsawg-pcap.

#ifndef KERNELS_CORE_CAPTURE_CONTAINER_PCAP_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_PCAP_H_

#include <memory>
#include <string_view>

#include "kernels/core/capture/container/container.h"

namespace tfext::capture {

bool HasPcapMagic(std::string_view head);

// Reads the file header from a stream that has the magic number.
Status OpenPcap(io::InputStream* input, std::unique_ptr<Container>* container);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_PCAP_H_
