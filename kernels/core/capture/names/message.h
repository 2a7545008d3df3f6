#ifndef KERNELS_CORE_CAPTURE_NAMES_MESSAGE_H_
#define KERNELS_CORE_CAPTURE_NAMES_MESSAGE_H_

#include <cstddef>

namespace tfext::capture {

// What the start of a stream turns out to hold.
enum class Message { kWhole, kIncomplete, kMalformed };

// What is kept of one flow's stream while a hello or a DNS message is incomplete.
constexpr size_t kMaxMessageBytes = size_t{64} << 10U;

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_NAMES_MESSAGE_H_
