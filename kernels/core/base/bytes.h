// Fixed-width integers in byte strings.

#ifndef KERNELS_CORE_BASE_BYTES_H_
#define KERNELS_CORE_BASE_BYTES_H_

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "only little-endian hosts are supported");

namespace tfext {

// Reads a little-endian value at any alignment.
template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
T Load(const char* bytes, bool big_endian) {
  const T value = Load<T>(bytes);
  if (!big_endian) return value;
  if constexpr (sizeof(T) == 1) {
    return value;
  } else if constexpr (sizeof(T) == 2) {
    return __builtin_bswap16(value);
  } else if constexpr (sizeof(T) == 4) {
    return __builtin_bswap32(value);
  } else {
    return __builtin_bswap64(value);
  }
}

template <typename T>
void Store(T value, char* bytes) {
  std::memcpy(bytes, &value, sizeof value);
}

template <typename T>
void Append(T value, std::string* bytes) {
  bytes->append(reinterpret_cast<const char*>(&value), sizeof value);
}

inline bool StartsWith(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

inline bool EndsWith(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

// Reads fields in order. Past the end it yields zeros and clears ok(), so a caller checks once.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes, bool big_endian = false)
      : rest_(bytes), big_endian_(big_endian) {}

  std::string_view Take(size_t size) {
    if (size > rest_.size()) {
      ok_ = false;
      rest_ = {};
      return {};
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename T>
  T Read() {
    const std::string_view bytes = Take(sizeof(T));
    return bytes.size() == sizeof(T) ? Load<T>(&bytes[0], big_endian_) : 0;
  }

  bool ok() const { return ok_; }
  size_t remaining() const { return rest_.size(); }

 private:
  std::string_view rest_;
  bool big_endian_;
  bool ok_ = true;
};

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_BYTES_H_
