#ifndef KERNELS_TENSOR_COLUMNS_H_
#define KERNELS_TENSOR_COLUMNS_H_

#include <string_view>
#include <utility>
#include <vector>

#include "kernels/bridge.h"
#include "kernels/core/capture/columns.h"

namespace tfext {

class TensorColumns : public Columns {
 public:
  TensorColumns(std::vector<int64_t> batch_shape, tf::Allocator* allocator,
                std::vector<tf::Tensor>* tensors)
      : Columns(std::move(batch_shape)), allocator_(allocator), tensors_(tensors) {}

  // Adds a tensor of empty strings.
  Status AllocateStrings(tf::tstring** strings) {
    TFEXT_RETURN_IF_ERROR(AppendTensor(allocator_, tf::DT_STRING, batch_shape(), tensors_));
    *strings = tensors_->back().flat<tf::tstring>().data();
    return {};
  }

  Status AddStrings(const std::vector<std::string_view>& strings) override {
    tf::tstring* cells = nullptr;
    TFEXT_RETURN_IF_ERROR(AllocateStrings(&cells));
    for (const std::string_view string : strings) cells++->assign(string.data(), string.size());
    return {};
  }

 private:
  Status Allocate(CellType type, const std::vector<int64_t>& shape, void** cells) override {
    constexpr tf::DataType kTypes[] = {tf::DT_BOOL,  tf::DT_UINT8, tf::DT_INT16,
                                       tf::DT_INT32, tf::DT_INT64, tf::DT_DOUBLE};
    TFEXT_RETURN_IF_ERROR(
        AppendTensor(allocator_, kTypes[static_cast<int>(type)], shape, tensors_));
    *cells = tensors_->back().data();
    return {};
  }

  tf::Allocator* allocator_;
  std::vector<tf::Tensor>* tensors_;
};

}  // namespace tfext

#endif  // KERNELS_TENSOR_COLUMNS_H_
