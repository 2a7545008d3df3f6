// Saves and restores state through one list of its members:
//
//   template <typename Self, typename Archive>
//   static void Members(Self& self, Archive& archive) { archive(self.first, self.second); }
//
// A struct without padding or pointers needs no list, and is stored as its bytes. Either way its
// layout is then a stored format, which tests/fixtures pins. Members that a later version adds are
// listed by archive.Since(), and archive.Require() says what restored members must satisfy.

#ifndef KERNELS_CORE_CAPTURE_TIMELINE_ARCHIVE_H_
#define KERNELS_CORE_CAPTURE_TIMELINE_ARCHIVE_H_

#include <iterator>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

template <typename T, typename = void>
inline constexpr bool kIsContainer = false;
template <typename T>
inline constexpr bool kIsContainer<T, std::void_t<typename T::allocator_type>> = true;

template <typename T>
inline constexpr bool kIsSamples = false;
template <typename Allocator>
inline constexpr bool kIsSamples<std::vector<int16_t, Allocator>> = true;

class Saver {
 public:
  explicit Saver(std::string* state) : state_(state) {}

  template <typename... Values>
  void operator()(const Values&... values) {
    (Put(values), ...);
  }

  template <typename... Values>
  void Since(uint32_t /*version*/, const Values&... values) {
    (*this)(values...);
  }

  void Require(bool /*holds*/) {}

  // Saves a container as if it lacked its first elements.
  template <typename Container>
  void AllFrom(size_t first, const Container& container) {
    Append<uint64_t>(container.size() - first, state_);
    for (auto each = std::next(container.begin(), first); each != container.end(); ++each) {
      Put(*each);
    }
  }

 private:
  template <typename First, typename Second>
  void Put(const std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }

  template <typename Key, typename Value>
  void Put(const RecencyMap<Key, Value>& map) {
    Append<uint64_t>(map.size(), state_);
    map.ForEach([this](const auto& pair) { Put(pair); });
  }

  template <typename T>
  void Put(const T& value) {
    if constexpr (std::has_unique_object_representations_v<T>) {
      Append(value, state_);
    } else if constexpr (std::is_same_v<T, std::string> || kIsSamples<T>) {
      // The bytes that AllFrom() would write, at once.
      Append<uint64_t>(value.size(), state_);
      state_->append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
    } else if constexpr (kIsContainer<T>) {
      AllFrom(0, value);
    } else {
      T::Members(value, *this);
    }
  }

  std::string* state_;
};

// Fills values that are as they were constructed. The cursor tells whether all was there.
class Restorer {
 public:
  explicit Restorer(Cursor* state, uint32_t version = 1) : state_(state), version_(version) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (Get(values), ...);
  }

  // Older state lacks these, and leaves them as they are.
  template <typename... Values>
  void Since(uint32_t version, Values&... values) {
    if (version_ >= version) (*this)(values...);
  }

  // Fails the cursor unless the condition holds.
  void Require(bool holds) {
    if (!holds) state_->Take(SIZE_MAX);
  }

 private:
  template <typename Each>
  void Repeat(const Each& each) {
    for (auto left = state_->Read<uint64_t>(); left > 0 && state_->ok(); --left) each();
  }

  template <typename Key>
  Key GetKey() {
    Key key{};
    Get(key);
    return key;
  }

  template <typename First, typename Second>
  void Get(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }

  template <typename Key, typename Value>
  void Get(RecencyMap<Key, Value>& map) {
    Repeat([&] { Get(map.Use(GetKey<Key>())->second); });
  }

  template <typename Key, typename... Rest>
  void Get(std::map<Key, Rest...>& map) {
    Repeat([&] { Get(map[GetKey<Key>()]); });
  }

  template <typename T>
  void Get(T& value) {
    if constexpr (std::has_unique_object_representations_v<T>) {
      state_->Take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else if constexpr (kIsContainer<T>) {
      Repeat([&] {
        value.push_back({});
        Get(value.back());
      });
    } else {
      T::Members(value, *this);
    }
  }

  Cursor* state_;
  uint32_t version_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_TIMELINE_ARCHIVE_H_
