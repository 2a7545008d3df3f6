// The two structs of the Arrow C data interface, whose layout is fixed by
// https://arrow.apache.org/docs/format/CDataInterface.html.

#ifndef KERNELS_CORE_ARROW_C_INTERFACE_H_
#define KERNELS_CORE_ARROW_C_INTERFACE_H_

#include <cstdint>

namespace tfext::arrow {

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  // -1 if it is not known.
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

}  // namespace tfext::arrow

#endif  // KERNELS_CORE_ARROW_C_INTERFACE_H_
