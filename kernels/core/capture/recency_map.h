#ifndef KERNELS_CORE_CAPTURE_RECENCY_MAP_H_
#define KERNELS_CORE_CAPTURE_RECENCY_MAP_H_

#include <cstdint>
#include <cstring>
#include <list>
#include <random>
#include <type_traits>
#include <unordered_map>
#include <utility>

namespace tfext {

// Hashes a key that is nothing but bytes, eight at a time.
template <typename Key>
uint64_t HashOf(const Key& key, uint64_t seed) {
  static_assert(std::has_unique_object_representations_v<Key> && sizeof(Key) % 8 == 0);
  uint64_t words[sizeof(Key) / 8];
  std::memcpy(words, &key, sizeof key);
  for (const uint64_t word : words) {
    const auto product = static_cast<unsigned __int128>(seed ^ word) * 0x9e3779b97f4a7c15U;
    seed = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
  }
  return seed;
}

// A hash map that is ordered from the least to the most recently used entry. Entries stay in place.
template <typename Key, typename Value>
class RecencyMap {
 public:
  using Entries = std::list<std::pair<Key, Value>>;
  using Entry = typename Entries::iterator;

  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  Entry begin() { return entries_.begin(); }
  Entry end() { return entries_.end(); }
  const Entries& entries() const { return entries_; }

  Entry Find(const Key& key) {
    const auto found = index_.find(Indexed{key});
    return found == index_.end() ? end() : found->second;
  }

  // The key's entry, new or not, as the most recent.
  Entry Use(const Key& key) {
    const auto [place, is_new] = index_.try_emplace(Indexed{key});
    if (is_new) return place->second = entries_.emplace(end(), key, Value());
    Touch(place->second);
    return place->second;
  }

  void Touch(Entry entry) { entries_.splice(end(), entries_, entry); }

  void Erase(Entry entry) {
    index_.erase(Indexed{entry->first});
    entries_.erase(entry);
  }

 private:
  struct Indexed {
    bool operator==(const Indexed& other) const {
      return std::memcmp(&key, &other.key, sizeof key) == 0;
    }
    Key key;
  };

  // Seeded at random, so that traffic cannot be made to collide. No output depends on it.
  struct Hash {
    size_t operator()(const Indexed& indexed) const { return HashOf(indexed.key, seed); }
    static uint64_t ProcessSeed() {
      static const uint64_t seed = uint64_t{std::random_device()()} << 32U | std::random_device()();
      return seed;
    }
    uint64_t seed = ProcessSeed();
  };

  Entries entries_;
  std::unordered_map<Indexed, Entry, Hash> index_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_RECENCY_MAP_H_
