#ifndef KERNELS_CORE_CAPTURE_DECODE_ADDRESS_TEXT_H_
#define KERNELS_CORE_CAPTURE_DECODE_ADDRESS_TEXT_H_

#include <cstdint>
#include <string>

#include "kernels/core/batch/batch_sink.h"
#include "kernels/core/capture/decode/headers.h"

namespace tfext::capture {

// IPv4 dotted, and IPv6 as RFC 5952 recommends.
std::string IpText(const IpAddress& address);

// Adds a string for each address in an array of `shape`, whose last size must be 16.
Status EmitIpTexts(const uint8_t* addresses, batch::Shape shape, batch::BatchSink* sink);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_DECODE_ADDRESS_TEXT_H_
