#ifndef KERNELS_CORE_CAPTURE_TIMELINE_RECENCY_MAP_H_
#define KERNELS_CORE_CAPTURE_TIMELINE_RECENCY_MAP_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <random>
#include <type_traits>
#include <utility>
#include <vector>

namespace tfext::capture {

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
//
// Entries are numbered, and the slots and the order are small arrays of those numbers. So they stay
// in the cache when the entries do not, and using an entry touches no other.
template <typename Key, typename Value>
class RecencyMap {
 public:
  using Pair = std::pair<Key, Value>;

  // Valid until that entry is erased. The end has the number 0.
  struct Entry {
    Pair& operator*() const { return *pair; }
    Pair* operator->() const { return pair; }
    bool operator==(const Entry& other) const { return number == other.number; }
    bool operator!=(const Entry& other) const { return number != other.number; }

    Pair* pair;
    uint32_t number;
  };

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Entry begin() { return empty() ? end() : EntryOf(links_[0].newer); }
  Entry end() { return {nullptr, 0}; }

  // From the least recent.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (uint32_t at = links_[0].newer; at != 0; at = links_[at].newer) visit(PairOf(at));
  }

  // Seeded at random, so that traffic cannot be made to collide. No output depends on it.
  static uint32_t Hash(const Key& key) {
    static const uint64_t seed = uint64_t{std::random_device()()} << 32U | std::random_device()();
    return static_cast<uint32_t>(HashOf(key, seed));
  }

  // For bringing an entry into the cache: first its slot, and then what is needed of the pair that
  // probably has the key. That is null if there is none, and is not read.
  void PrefetchSlot(uint32_t hash) const { __builtin_prefetch(&slots_[Wrap(hash)]); }
  const Pair* Guess(uint32_t hash) const {
    size_t at = Wrap(hash);
    while (slots_[at].hash != hash && slots_[at].number != 0) at = Wrap(at + 1);
    __builtin_prefetch(&links_[slots_[at].number]);
    return slots_[at].number == 0 ? nullptr : &PairOf(slots_[at].number);
  }

  Entry Find(const Key& key) { return Find(key, Hash(key)); }

  Entry Find(const Key& key, uint32_t hash) {
    const uint32_t number = slots_[PlaceOf(key, hash)].number;
    return number == 0 ? end() : EntryOf(number);
  }

  // The key's entry, new or not, as the most recent.
  Entry Use(const Key& key) {
    if (2 * size_ >= slots_.size()) Grow();
    const uint32_t hash = Hash(key);
    Slot& slot = slots_[PlaceOf(key, hash)];
    if (slot.number == 0) {
      slot = {hash, NewNumber()};
      PairOf(slot.number).first = key;
      ++size_;
    } else {
      Unlink(slot.number);
    }
    LinkAsNewest(slot.number);
    return EntryOf(slot.number);
  }

  void Touch(Entry entry) {
    Unlink(entry.number);
    LinkAsNewest(entry.number);
  }

  void Erase(Entry entry) {
    // Moves up each later slot that would otherwise be cut off from its home.
    size_t hole = PlaceOf(entry->first, Hash(entry->first));
    for (size_t at = Wrap(hole + 1); slots_[at].number != 0; at = Wrap(at + 1)) {
      if (Wrap(at - slots_[at].hash) < Wrap(at - hole)) continue;
      slots_[std::exchange(hole, at)] = slots_[at];
    }
    slots_[hole] = {};
    Unlink(entry.number);
    links_[entry.number].newer = std::exchange(unused_, entry.number);
    // An assignment would leave a string its memory.
    std::destroy_at(&entry->second);
    new (&entry->second) Value();
    --size_;
  }

 private:
  static constexpr size_t kBlockSize = 32;

  struct alignas(64) Cell {
    Pair pair;
  };
  struct Slot {
    uint32_t hash = 0;
    uint32_t number = 0;
  };
  struct Link {
    uint32_t older = 0;
    uint32_t newer = 0;
  };

  Pair& PairOf(uint32_t number) const {
    return blocks_[number / kBlockSize][number % kBlockSize].pair;
  }
  Entry EntryOf(uint32_t number) { return {&PairOf(number), number}; }

  uint32_t NewNumber() {
    if (unused_ != 0) return std::exchange(unused_, links_[unused_].newer);
    const size_t number = links_.size();
    if (number > UINT32_MAX) throw std::bad_alloc();
    if (number / kBlockSize == blocks_.size()) {
      blocks_.push_back(std::make_unique<Cell[]>(kBlockSize));
    }
    links_.emplace_back();
    return static_cast<uint32_t>(number);
  }

  void Unlink(uint32_t number) {
    const Link link = links_[number];
    links_[link.older].newer = link.newer;
    links_[link.newer].older = link.older;
  }

  void LinkAsNewest(uint32_t number) {
    const uint32_t newest = std::exchange(links_[0].older, number);
    links_[number] = {newest, 0};
    links_[newest].newer = number;
  }

  size_t Wrap(uint64_t place) const { return place & (slots_.size() - 1); }

  // The key's slot, or the free one that it would take.
  size_t PlaceOf(const Key& key, uint32_t hash) const {
    for (size_t at = Wrap(hash);; at = Wrap(at + 1)) {
      const Slot& slot = slots_[at];
      if (slot.number == 0) return at;
      if (slot.hash == hash && std::memcmp(&PairOf(slot.number).first, &key, sizeof key) == 0) {
        return at;
      }
    }
  }

  void Grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number == 0) continue;
      size_t at = Wrap(slot.hash);
      while (slots_[at].number != 0) at = Wrap(at + 1);
      slots_[at] = slot;
    }
  }

  std::vector<std::unique_ptr<Cell[]>> blocks_;
  // By number: a ring through the end. Erased entries are chained by `newer`, from unused_.
  std::vector<Link> links_ = std::vector<Link>(1);
  uint32_t unused_ = 0;
  size_t size_ = 0;
  // Linear probing in a power of two, at most half full.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_TIMELINE_RECENCY_MAP_H_
