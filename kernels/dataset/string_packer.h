#ifndef KERNELS_DATASET_STRING_PACKER_H_
#define KERNELS_DATASET_STRING_PACKER_H_

#include <cstdlib>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>

#include "tensorflow/core/platform/refcount.h"
#include "tensorflow/core/platform/tstring.h"

namespace tfext {

// Copies into an empty string. tstring's own assign() writes through a null pointer when malloc
// fails, and this throws.
inline void AssignChecked(std::string_view bytes, ::tensorflow::tstring* string) {
  if (bytes.size() <= TF_TString_SmallCapacity) {
    string->assign(bytes.data(), bytes.size());
    return;
  }
  auto* const copy = static_cast<char*>(std::malloc(bytes.size() + 1));
  if (copy == nullptr) throw std::bad_alloc();
  copy[bytes.copy(copy, bytes.size())] = '\0';
  // The layout is that of TensorFlow's C API.
  static_assert(sizeof(TF_TString) == sizeof *string);
  reinterpret_cast<TF_TString*>(string)->u.large = {
      TF_TString_ToInternalSizeT(bytes.size(), TF_TSTR_LARGE), bytes.size(), copy};
}

// Makes many short strings for a tensor. One malloc for each costs more than all the parsing,
// since another thread frees them and the two fight over the allocator's lock. So from
// TensorFlow 2.21 on, which has reference-counted views, neighbours share a block.
template <typename String, typename = void>
class BasicStringPacker {
 public:
  void Assign(std::string_view bytes, String* string) { AssignChecked(bytes, string); }
};

template <typename String>
class BasicStringPacker<String, std::void_t<typename String::template owner<int>>> {
 public:
  void Assign(std::string_view bytes, String* string) {
    if (bytes.size() <= TF_TString_SmallCapacity || bytes.size() > kBlockSize / 4) {
      AssignChecked(bytes, string);
      return;
    }
    if (block_ == nullptr || used_ + bytes.size() >= kBlockSize) {
      block_.reset(new Block(std::unique_ptr<char[]>(new char[kBlockSize])));
      used_ = 0;
    }
    char* const copy = block_->value().get() + used_;
    copy[bytes.copy(copy, bytes.size())] = '\0';  // Some kernels use c_str().
    used_ += bytes.size() + 1;
    string->assign_as_shared_view(copy, bytes.size(), block_.get());
  }

 private:
  using Block = typename String::template owner<std::unique_ptr<char[]>>;

  // Small, because one string that a filter or a shuffle buffer keeps holds on to its block.
  static constexpr size_t kBlockSize = size_t{16} << 10U;

  ::tensorflow::core::RefCountPtr<Block> block_;
  size_t used_ = 0;
};

using StringPacker = BasicStringPacker<::tensorflow::tstring>;

}  // namespace tfext

#endif  // KERNELS_DATASET_STRING_PACKER_H_
