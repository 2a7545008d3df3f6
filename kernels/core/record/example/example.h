// The structure of tf.train.Example and tf.train.SequenceExample, read in place.

#ifndef KERNELS_CORE_RECORD_EXAMPLE_EXAMPLE_H_
#define KERNELS_CORE_RECORD_EXAMPLE_EXAMPLE_H_

#include <cstdint>
#include <string_view>

#include "kernels/core/base/status.h"
#include "kernels/core/record/example/wire.h"

namespace tfext::record {

// The top-level field that holds a map: an Example's features (a SequenceExample's context), or a
// SequenceExample's feature lists.
enum class Section : uint32_t { kFeatures = 1, kFeatureLists = 2 };

// The field number of a Feature's list.
enum class ListKind : uint8_t { kNone = 0, kBytes = 1, kFloat = 2, kInt64 = 3 };

inline const char* ListName(ListKind kind) {
  constexpr const char* kNames[] = {"feature without a kind", "bytes_list", "float_list",
                                    "int64_list"};
  return kNames[static_cast<int>(kind)];
}

inline Status NotAnExample() {
  return InvalidArgument("it is not a tf.train.Example: the protocol buffer is malformed");
}

// Calls visit(bytes) for each length-delimited field `number`, until it returns false.
// Returns false if it did, or if the message is malformed.
template <typename Visit>
bool ForEachMessage(std::string_view message, uint32_t number, const Visit& visit) {
  WireReader reader(message);
  for (WireField field; reader.Next(&field);) {
    if (field.Is(number, WireType::kBytes) && !visit(field.bytes)) return false;
  }
  return reader.ok();
}

// Calls visit(entry) for each map entry in stored order, until it returns false. Of equal keys the
// last one counts. False if it did, or if the record is malformed.
template <typename Visit>
bool ForEachRawEntry(std::string_view record, Section section, const Visit& visit) {
  return ForEachMessage(record, static_cast<uint32_t>(section),
                        [&](std::string_view map) { return ForEachMessage(map, 1, visit); });
}

// The value is a Feature, or a FeatureList. False if the entry is malformed.
inline bool ParseEntry(std::string_view entry, std::string_view* key, std::string_view* value) {
  *key = *value = {};
  WireReader reader(entry);
  for (WireField field; reader.Next(&field);) {
    if (field.Is(1, WireType::kBytes)) *key = field.bytes;
    if (field.Is(2, WireType::kBytes)) *value = field.bytes;
  }
  return reader.ok();
}

// Calls visit(key, value) for each map entry. False if the record is malformed.
template <typename Visit>
bool ForEachEntry(std::string_view record, Section section, const Visit& visit) {
  return ForEachRawEntry(record, section, [&](std::string_view entry) {
    std::string_view key;
    std::string_view value;
    if (!ParseEntry(entry, &key, &value)) return false;
    visit(key, value);
    return true;
  });
}

struct Feature {
  ListKind kind = ListKind::kNone;
  // The part of the Feature message whose lists count: a later kind replaces an earlier one.
  std::string_view lists;
};

// False if the message is malformed.
inline bool ParseFeature(std::string_view message, Feature* feature) {
  *feature = {};
  WireReader reader(message);
  std::string_view from = message;
  for (WireField field; reader.Next(&field); from = reader.rest()) {
    if (field.type != WireType::kBytes || field.number > 3) continue;
    const auto kind = static_cast<ListKind>(field.number);
    if (kind != feature->kind) *feature = {kind, from};
  }
  return reader.ok();
}

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_EXAMPLE_EXAMPLE_H_
