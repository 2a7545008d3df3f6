// The first question of a DNS message (RFC 1035, 4.1).

#ifndef KERNELS_CORE_CAPTURE_NAMES_DNS_H_
#define KERNELS_CORE_CAPTURE_NAMES_DNS_H_

#include <string>
#include <string_view>

#include "kernels/core/capture/names/message.h"

namespace tfext::capture {

constexpr int kDnsPort = 53;

// Sets `name`, without a final dot, if the question is whole. What follows it is not looked at.
bool ReadDnsQuestion(std::string_view message, std::string* name);

// The same for the message at the start of a TCP stream.
Message ReadDnsStream(std::string_view stream, std::string* name);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_NAMES_DNS_H_
