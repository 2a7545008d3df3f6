// The protocol buffer wire format.

#ifndef KERNELS_CORE_RECORD_EXAMPLE_WIRE_H_
#define KERNELS_CORE_RECORD_EXAMPLE_WIRE_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace tfext::record {

enum class WireType : uint8_t {
  kVarint = 0,
  kFixed64 = 1,
  kBytes = 2,
  kGroupStart = 3,
  kGroupEnd = 4,
  kFixed32 = 5,
};

// Takes a varint from the front of `bytes`. False if it is cut or longer than ten bytes.
inline bool TakeVarint(std::string_view* bytes, uint64_t* value) {
  if (!bytes->empty() && static_cast<uint8_t>(bytes->front()) < 0x80) {
    *value = static_cast<uint8_t>(bytes->front());
    bytes->remove_prefix(1);
    return true;
  }
  uint64_t result = 0;
  for (size_t i = 0; i < bytes->size() && i < 10; ++i) {
    const auto byte = static_cast<uint8_t>((*bytes)[i]);
    result |= uint64_t{byte & 0x7fU} << (7 * i);
    if (byte < 0x80) {
      bytes->remove_prefix(i + 1);
      *value = result;
      return true;
    }
  }
  return false;
}

struct WireField {
  uint32_t number = 0;
  WireType type = WireType::kVarint;
  // A varint's value.
  uint64_t integer = 0;
  // The encoded value of any type, so that one number looks like a packed run of length one.
  std::string_view bytes;

  bool Is(uint32_t wanted, WireType wanted_type) const {
    return number == wanted && type == wanted_type;
  }
};

// Walks the fields of one message. Groups, which no message here uses, are passed over.
class WireReader {
 public:
  explicit WireReader(std::string_view message) : rest_(message) {}

  // False at the end, and when the message is malformed: see ok().
  bool Next(WireField* field) {
    return !rest_.empty() && (TakeShortBytes(field) || TakeAny(field));
  }

  bool ok() const { return ok_; }
  std::string_view rest() const { return rest_; }

 private:
  // The commonest field: length-delimited, with a tag and a length of one byte each.
  bool TakeShortBytes(WireField* field) {
    if (rest_.size() < 2) return false;
    const auto tag = static_cast<uint8_t>(rest_[0]);
    const size_t size = static_cast<uint8_t>(rest_[1]);
    if ((tag & 0x87U) != static_cast<uint8_t>(WireType::kBytes) || tag < 8 || size >= 0x80 ||
        size > rest_.size() - 2) {
      return false;
    }
    field->number = tag >> 3U;
    field->type = WireType::kBytes;
    field->bytes = {rest_.data() + 2, size};
    rest_.remove_prefix(2 + size);
    return true;
  }

  bool TakeAny(WireField* field) {
    uint64_t open_groups = 0;
    while (!rest_.empty()) {
      if (!TakeField(field)) return Fail();
      if (field->type == WireType::kGroupStart) {
        ++open_groups;
      } else if (field->type == WireType::kGroupEnd) {
        if (open_groups-- == 0) return Fail();
      } else if (open_groups == 0) {
        return true;
      }
    }
    return open_groups == 0 ? false : Fail();
  }

  bool TakeField(WireField* field) {
    uint64_t tag = 0;
    if (!TakeVarint(&rest_, &tag) || tag < 8 || tag > UINT32_MAX) return false;
    field->number = static_cast<uint32_t>(tag >> 3U);
    const uint64_t type = tag & 7U;
    if (type > static_cast<uint64_t>(WireType::kFixed32)) return false;
    field->type = static_cast<WireType>(type);
    uint64_t size = 0;
    if (field->type == WireType::kBytes) {
      if (!TakeVarint(&rest_, &size)) return false;
    } else if (field->type == WireType::kVarint) {
      std::string_view after = rest_;
      if (!TakeVarint(&after, &field->integer)) return false;
      size = rest_.size() - after.size();
    } else if (field->type == WireType::kFixed32) {
      size = 4;
    } else if (field->type == WireType::kFixed64) {
      size = 8;
    }
    if (size > rest_.size()) return false;
    field->bytes = {rest_.data(), size};
    rest_.remove_prefix(size);
    return true;
  }

  bool Fail() {
    ok_ = false;
    rest_ = {};
    return false;
  }

  std::string_view rest_;
  bool ok_ = true;
};

inline size_t VarintSize(uint64_t value) { return (70 - __builtin_clzll(value | 1U)) / 7; }

// Returns the end of what it wrote.
inline char* StoreVarint(uint64_t value, char* out) {
  for (; value >= 0x80; value >>= 7U) *out++ = static_cast<char>(value | 0x80U);
  *out++ = static_cast<char>(value);
  return out;
}

inline void AppendVarint(uint64_t value, std::string* bytes) {
  char varint[10];
  bytes->append(varint, StoreVarint(value, varint));
}

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_EXAMPLE_WIRE_H_
