#ifndef KERNELS_CORE_CAPTURE_TIMELINE_RECENCY_MAP_H_
#define KERNELS_CORE_CAPTURE_TIMELINE_RECENCY_MAP_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <random>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/huge_pages.h"

namespace tfext::capture {

inline uint64_t FoldedProduct(uint64_t one, uint64_t other) {
  const auto product = static_cast<unsigned __int128>(one) * other;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
}

template <size_t kCount>
[[gnu::cold]] std::array<uint64_t, kCount> RandomWords() {
  std::random_device random;
  std::array<uint64_t, kCount> words{};
  for (uint64_t& word : words) word = uint64_t{random()} << 32U | random();
  return words;
}

// Hashes a key that is nothing but bytes, eight at a time. Shards and subsets depend on its values.
template <typename Key>
uint64_t HashOf(const Key& key, uint64_t seed) {
  static_assert(std::has_unique_object_representations_v<Key> && sizeof(Key) % 8 == 0);
  uint64_t words[sizeof(Key) / 8];
  std::memcpy(words, &key, sizeof key);
  for (const uint64_t word : words) seed = FoldedProduct(seed ^ word, 0x9e3779b97f4a7c15U);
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

  RecencyMap() = default;
  RecencyMap(RecencyMap&&) noexcept = default;
  // Swaps, since the old blocks must go before their slabs.
  RecencyMap& operator=(RecencyMap&& other) noexcept {
    std::swap(slabs_, other.slabs_);
    std::swap(slab_left_, other.slab_left_);
    std::swap(blocks_, other.blocks_);
    std::swap(links_, other.links_);
    std::swap(unused_, other.unused_);
    std::swap(size_, other.size_);
    std::swap(slots_, other.slots_);
    return *this;
  }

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
    static_assert(std::has_unique_object_representations_v<Key> && sizeof(Key) % 8 == 0);
    constexpr size_t kWords = sizeof(Key) / 8;
    static const auto seeds = RandomWords<kWords + 2>();
    const auto word = [&key](size_t i) {
      return seeds[i] ^
             (i < kWords ? Load<uint64_t>(reinterpret_cast<const char*>(&key) + 8 * i) : 0);
    };
    // Unlike in HashOf(), no product waits for another.
    uint64_t sum = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < kWords; i += 2) sum += FoldedProduct(word(i), word(i + 1));
    return static_cast<uint32_t>(FoldedProduct(sum, seeds[kWords + 1]));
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
  struct Free {
    void operator()(char* slab) const { std::free(slab); }
  };
  struct Destroy {
    void operator()(Cell* block) const { std::destroy_n(block, kBlockSize); }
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

  // A large map is read all over, so its blocks are cut from huge pages.
  void AddBlock() {
    constexpr size_t kBytes = kBlockSize * sizeof(Cell);
    static_assert(kBytes <= kHugePage);
    if (slab_left_ < kBytes) {
      const bool is_large = blocks_.size() * kBytes >= kHugePage / 2;
      const size_t size = is_large ? kHugePage : kBytes;
      std::unique_ptr<char, Free> slab(
          static_cast<char*>(std::aligned_alloc(is_large ? kHugePage : alignof(Cell), size)));
      if (slab == nullptr) throw std::bad_alloc();
      AskForHugePages(slab.get(), size);
      slabs_.push_back(std::move(slab));
      slab_left_ = size;
    }
    slab_left_ -= kBytes;
    auto* const cells = reinterpret_cast<Cell*>(slabs_.back().get() + slab_left_);
    std::uninitialized_value_construct_n(cells, kBlockSize);
    std::unique_ptr<Cell[], Destroy> block(cells);
    blocks_.push_back(std::move(block));
  }

  uint32_t NewNumber() {
    if (unused_ != 0) return std::exchange(unused_, links_[unused_].newer);
    const size_t number = links_.size();
    if (number > UINT32_MAX) throw std::bad_alloc();
    if (number / kBlockSize == blocks_.size()) AddBlock();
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

  // The blocks lie in the slabs.
  std::vector<std::unique_ptr<char, Free>> slabs_;
  size_t slab_left_ = 0;
  std::vector<std::unique_ptr<Cell[], Destroy>> blocks_;
  // By number: a ring through the end. Erased entries are chained by `newer`, from unused_.
  std::vector<Link> links_ = std::vector<Link>(1);
  uint32_t unused_ = 0;
  size_t size_ = 0;
  // Linear probing in a power of two, at most half full.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_TIMELINE_RECENCY_MAP_H_
