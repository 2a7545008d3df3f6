// What the text ops and the text datasets share.

#ifndef KERNELS_TEXT_TENSORS_H_
#define KERNELS_TEXT_TENSORS_H_

#include <optional>
#include <string>
#include <vector>

#include "external/farmhash_archive/src/farmhash.h"
#include "kernels/bridge.h"
#include "kernels/core/text/batch_writer.h"
#include "kernels/core/text/key_values.h"
#include "kernels/core/text/libsvm.h"
#include "kernels/string_packer.h"

namespace tfext {

// The hash of tf.strings.to_hash_bucket_fast.
inline constexpr HashFunction kFingerprint = &::util::Fingerprint64;

// In the order of ValueType.
inline constexpr tf::DataType kTextTypes[] = {tf::DT_INT32, tf::DT_INT64,  tf::DT_UINT64,
                                              tf::DT_FLOAT, tf::DT_DOUBLE, tf::DT_STRING};

// The enumerator whose place `name` has among `names`. The op's signature admits no other name.
template <typename Enum, typename Name, size_t kCount, typename Given>
Enum Named(const Name (&names)[kCount], const Given& name) {
  return static_cast<Enum>(std::find(names, names + kCount - 1, name) - names);
}

inline ValueType ValueTypeOf(tf::DataType type) { return Named<ValueType>(kTextTypes, type); }

inline Duplicates DuplicatesNamed(const std::string& name) {
  return Named<Duplicates>({"keep", "last", "sum", "error"}, name);
}

inline KeyKind KeyKindNamed(const std::string& name) {
  return Named<KeyKind>({"int", "hex", "hash"}, name);
}

// An attribute that is one byte, or empty for none.
inline std::optional<char> ByteOf(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text[0]);
}

inline LibsvmOptions LibsvmOptionsOf(const Attributes& attributes) {
  LibsvmOptions options;
  options.max_id = attributes.Get<int64_t>("max_id");
  options.index_base = attributes.Get<int64_t>("index_base");
  options.multilabel = attributes.Get<bool>("multilabel");
  options.ffm = attributes.Get<bool>("ffm");
  options.duplicates = DuplicatesNamed(attributes.Get<std::string>("duplicates"));
  options.type = ValueTypeOf(attributes.Get<tf::DataType>("dtype"));
  return options;
}

// Collects new tensors in a list.
class TensorList final : public TensorSink {
 public:
  TensorList(tf::Allocator* allocator, std::vector<tf::Tensor>* tensors)
      : allocator_(allocator), tensors_(tensors) {}

  Status Allocate(ValueType type, const std::vector<int64_t>& shape, void** data) override {
    TFEXT_RETURN_IF_ERROR(
        AppendTensor(allocator_, kTextTypes[static_cast<int>(type)], shape, tensors_));
    *data = tensors_->back().data();
    return {};
  }

  void SetStrings(void* data, size_t first, size_t count, const char* bytes,
                  const int64_t* splits) const override {
    // A few strings would each hold on to a whole block of the packer's.
    constexpr int64_t kWorthPacking = 4096;
    const bool packs = splits[count] - splits[0] >= kWorthPacking;
    StringPacker packer;
    tf::tstring* const strings = static_cast<tf::tstring*>(data) + first;
    for (size_t i = 0; i < count; ++i) {
      const std::string_view text(bytes + splits[i], splits[i + 1] - splits[i]);
      if (packs) {
        packer.Assign(text, strings + i);
      } else if (!text.empty()) {
        strings[i].assign(text.data(), text.size());
      }
    }
  }

 private:
  tf::Allocator* allocator_;
  std::vector<tf::Tensor>* tensors_;
};

}  // namespace tfext

#endif  // KERNELS_TEXT_TENSORS_H_
