#ifndef KERNELS_CORE_BASE_ARENA_H_
#define KERNELS_CORE_BASE_ARENA_H_

#include <algorithm>
#include <memory>
#include <vector>

namespace tfext {

// Byte buffers that stay in place until Clear(). The memory is reused, which saves page faults.
class Arena {
 public:
  char* Allocate(size_t size) {
    while (current_ < blocks_.size() && blocks_[current_].size - used_ < size) {
      ++current_;
      used_ = 0;
    }
    if (current_ == blocks_.size()) {
      const size_t block = std::max({size, std::min(total_, kUsualBlock), total_ / 2});
      blocks_.push_back({std::unique_ptr<char[]>(new char[block]), block});
      total_ += block;
    }
    used_ += size;
    return blocks_[current_].bytes.get() + used_ - size;
  }

  // Takes back the end of the last buffer.
  void Release(size_t size) { used_ -= size; }

  // The memory that it holds.
  size_t size() const { return total_; }

  void Clear() { current_ = used_ = 0; }

 private:
  static constexpr size_t kUsualBlock = size_t{64} << 10U;

  struct Block {
    std::unique_ptr<char[]> bytes;
    size_t size;
  };

  std::vector<Block> blocks_;
  size_t current_ = 0;
  size_t used_ = 0;
  size_t total_ = 0;
};

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_ARENA_H_
