#ifndef KERNELS_CORE_CAPTURE_RECENCY_MAP_H_
#define KERNELS_CORE_CAPTURE_RECENCY_MAP_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <list>
#include <random>
#include <type_traits>
#include <utility>
#include <vector>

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

  RecencyMap() = default;
  // A copy's slots would point into the original.
  RecencyMap(RecencyMap&&) noexcept = default;
  RecencyMap& operator=(RecencyMap&&) noexcept = default;

  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  Entry begin() { return entries_.begin(); }
  Entry end() { return entries_.end(); }
  const Entries& entries() const { return entries_; }

  // Seeded at random, so that traffic cannot be made to collide. No output depends on it.
  static uint64_t Hash(const Key& key) {
    static const uint64_t seed = uint64_t{std::random_device()()} << 32U | std::random_device()();
    return HashOf(key, seed) | uint64_t{1} << 63U;
  }

  // The three steps that bring an entry into the cache. Each needs the one before to have arrived.
  void PrefetchSlot(uint64_t hash) const {
    if (!empty()) __builtin_prefetch(&slots_[Wrap(hash)]);
  }
  void PrefetchEntry(uint64_t hash) const {
    const Slot* const slot = SlotOf(hash);
    if (slot == nullptr) return;
    const char* const bytes = reinterpret_cast<const char*>(&*slot->entry);
    for (size_t at = 0; at < sizeof *slot->entry + 63; at += 64) {
      __builtin_prefetch(bytes + std::min(at, sizeof *slot->entry));
    }
  }
  void PrefetchNeighbours(uint64_t hash) {
    const Slot* const slot = SlotOf(hash);
    if (slot == nullptr) return;
    if (slot->entry != begin()) __builtin_prefetch(&*std::prev(slot->entry));
    if (std::next(slot->entry) != end()) __builtin_prefetch(&*std::next(slot->entry));
  }

  Entry Find(const Key& key) { return Find(key, Hash(key)); }

  Entry Find(const Key& key, uint64_t hash) {
    if (empty()) return end();
    const Slot& slot = slots_[PlaceOf(key, hash)];
    return slot.hash == kFree ? end() : slot.entry;
  }

  // The key's entry, new or not, as the most recent.
  Entry Use(const Key& key) {
    if (2 * size() >= slots_.size()) Grow();
    const uint64_t hash = Hash(key);
    Slot& slot = slots_[PlaceOf(key, hash)];
    if (slot.hash == kFree) {
      slot = {hash, entries_.emplace(end(), key, Value())};
    } else {
      Touch(slot.entry);
    }
    return slot.entry;
  }

  void Touch(Entry entry) { entries_.splice(end(), entries_, entry); }

  void Erase(Entry entry) {
    // Moves up each later slot that would otherwise be cut off from its home.
    size_t hole = PlaceOf(entry->first, Hash(entry->first));
    for (size_t at = Wrap(hole + 1); slots_[at].hash != kFree; at = Wrap(at + 1)) {
      if (Wrap(at - slots_[at].hash) < Wrap(at - hole)) continue;
      slots_[std::exchange(hole, at)] = slots_[at];
    }
    slots_[hole] = {};
    entries_.erase(entry);
  }

 private:
  static constexpr uint64_t kFree = 0;

  struct Slot {
    uint64_t hash = kFree;
    Entry entry;
  };

  const Slot* SlotOf(uint64_t hash) const {
    if (empty()) return nullptr;
    size_t at = Wrap(hash);
    while (slots_[at].hash != hash && slots_[at].hash != kFree) at = Wrap(at + 1);
    return slots_[at].hash == hash ? &slots_[at] : nullptr;
  }

  size_t Wrap(uint64_t place) const { return place & (slots_.size() - 1); }

  // The key's slot, or the free one that it would take.
  size_t PlaceOf(const Key& key, uint64_t hash) const {
    for (size_t at = Wrap(hash);; at = Wrap(at + 1)) {
      const Slot& slot = slots_[at];
      if (slot.hash == kFree) return at;
      if (slot.hash == hash && std::memcmp(&slot.entry->first, &key, sizeof key) == 0) return at;
    }
  }

  void Grow() {
    const size_t larger = std::max<size_t>(16, 2 * slots_.size());
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(larger))) {
      if (slot.hash == kFree) continue;
      size_t at = Wrap(slot.hash);
      while (slots_[at].hash != kFree) at = Wrap(at + 1);
      slots_[at] = slot;
    }
  }

  Entries entries_;
  // Linear probing in a power of two, at most half full.
  std::vector<Slot> slots_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_RECENCY_MAP_H_
