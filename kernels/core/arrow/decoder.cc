#include "kernels/core/arrow/decoder.h"

#include <dlfcn.h>

#include <atomic>

namespace tfext::arrow {
namespace {

template <typename Result, typename... Arguments>
Result CallPython(const char* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, function))(arguments...);
}

// All these functions are in Python's stable ABI.
OpenTable FindDecoder() {
  if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") == nullptr) return nullptr;
  if (CallPython<int>("Py_IsInitialized") == 0) return nullptr;
  const auto state = CallPython<int>("PyGILState_Ensure");
  void* const module = CallPython<void*>("PyImport_ImportModule", "tensorflow_ext._native");
  void* const found =
      module != nullptr ? CallPython<void*>("PyCapsule_Import", kDecoderCapsule, 0) : nullptr;
  CallPython<void>("Py_DecRef", module);
  CallPython<void>("PyErr_Clear");
  CallPython<void>("PyGILState_Release", state);
  return reinterpret_cast<OpenTable>(found);
}

}  // namespace

Status OpenWithDecoder(const TableRequest& request, std::shared_ptr<Table>* table) {
  // No lock, which a thread with the GIL might wait for.
  static std::atomic<OpenTable> decoder{nullptr};
  if (decoder == nullptr) decoder = FindDecoder();
  if (const OpenTable open = decoder) return open(request, table);
  return FailedPrecondition("Parquet and Arrow are decoded by pyarrow, so this needs a Python",
                            " process that can import tensorflow_ext");
}

}  // namespace tfext::arrow
