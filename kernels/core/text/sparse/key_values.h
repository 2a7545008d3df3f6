// Rows of keys with optional weights, as input to an embedding.

#ifndef KERNELS_CORE_TEXT_SPARSE_KEY_VALUES_H_
#define KERNELS_CORE_TEXT_SPARSE_KEY_VALUES_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "kernels/core/text/rows/block.h"
#include "kernels/core/text/scan/buckets.h"
#include "kernels/core/text/scan/vector_scan.h"
#include "kernels/core/text/scan/vocabulary.h"

namespace tfext::text {

enum class KeyKind { kInteger, kHex, kHash };

struct KeyFormat {
  KeyKind kind = KeyKind::kInteger;
  // 0 for none.
  int64_t num_buckets = 0;
  char delimiter = ',';
  // Stands between a key and its weight. Without it, the whole token is the key.
  std::optional<char> colon = ':';
  // The user's name for the delimiter.
  const char* delimiter_argument = "field_delim";
  Vectors vectors = BestVectors();
  // Numbers the keys in place of the hash, unless it is null.
  std::shared_ptr<const Vocabulary> vocabulary = {};
};

// Reads the option `key`.
inline KeyKind ReadKeyKind(Options& options) {
  return static_cast<KeyKind>(options.Choice("key", {"int", "hex", "hash"}));
}

inline batch::OutputSpec KeyValuesOutput(const std::string& name = "") {
  return {name, batch::Type::kFloat32, {batch::kAnySize}, batch::Layout::kRaggedPairs};
}

// Parses a row into one column of ids and float weights, in input order.
std::unique_ptr<LineParser> NewKeyValuesParser(const KeyFormat& format);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SPARSE_KEY_VALUES_H_
