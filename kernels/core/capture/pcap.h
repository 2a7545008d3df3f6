// The classic format: draft-ietf-opsawg-pcap.

#ifndef KERNELS_CORE_CAPTURE_PCAP_H_
#define KERNELS_CORE_CAPTURE_PCAP_H_

#include <memory>
#include <string_view>

#include "kernels/core/capture/container.h"

namespace tfext {

bool HasPcapMagic(std::string_view head);

// Reads the file header from a stream that has the magic number.
Status OpenPcap(InputStream* input, std::unique_ptr<Container>* container);

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_PCAP_H_
