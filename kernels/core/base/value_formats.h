// Values as JSON and as CBOR, through nlohmann/json.

#ifndef KERNELS_CORE_BASE_VALUE_FORMATS_H_
#define KERNELS_CORE_BASE_VALUE_FORMATS_H_

#include <optional>
#include <string>
#include <string_view>

#include "kernels/core/base/value.h"

namespace tfext {

// Nothing if the text is not JSON, or is nested more than 64 deep.
std::optional<Value> ParseJson(std::string_view text);
// Indented by one space. The strings must be UTF-8.
std::string FormatJson(const Value& value);

// CBOR (RFC 8949) holds any bytes and any double, so graphs store options in it.
std::optional<Value> ParseCbor(std::string_view bytes);
std::string FormatCbor(const Value& value);

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_VALUE_FORMATS_H_
