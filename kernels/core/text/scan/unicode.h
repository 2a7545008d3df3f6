#ifndef KERNELS_CORE_TEXT_SCAN_UNICODE_H_
#define KERNELS_CORE_TEXT_SCAN_UNICODE_H_

#include <string>
#include <string_view>

namespace tfext::text {

bool IsAscii(std::string_view text);

// By RFC 3629: no overlong form, no surrogate.
bool IsUtf8(std::string_view text);

// In lower case, for comparing names. Bytes that are not UTF-8 stay.
std::u32string Folded(std::string_view text);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_UNICODE_H_
