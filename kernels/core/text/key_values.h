// Rows of keys with optional weights, as input to an embedding.

#ifndef KERNELS_CORE_TEXT_KEY_VALUES_H_
#define KERNELS_CORE_TEXT_KEY_VALUES_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "kernels/core/text/block.h"
#include "kernels/core/text/buckets.h"
#include "kernels/core/text/vector_scan.h"

namespace tfext {

enum class KeyKind { kInteger, kHex, kHash };

struct KeyFormat {
  KeyKind kind = KeyKind::kInteger;
  // 0 for none.
  int64_t num_buckets = 0;
  char delimiter = ',';
  // Stands between a key and its weight. Without it, the whole token is the key.
  std::optional<char> colon = ':';
  HashFunction hash = nullptr;
  // The user's name for the delimiter.
  const char* delimiter_argument = "field_delim";
  bool vectors = HasVectors();
};

constexpr OutputSpec kKeyValuesOutput = {Layout::kRaggedPairs, ValueType::kFloat, 0};

// Parses a row into one column of ids and float weights, in input order.
std::unique_ptr<LineParser> NewKeyValuesParser(const KeyFormat& format);

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_KEY_VALUES_H_
