// The core's way to pyarrow, through tensorflow_ext._src.text.arrow_tables. The op library finds it
// in a capsule, so no exception may leave it.

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include "kernels/core/arrow/arrow_blocks.h"
#include "kernels/core/arrow/decoder.h"
#include "kernels/core/base/clock.h"
#include "kernels/core/io/subfolders.h"
#include "python/binding.h"

namespace tfext {
namespace {

// Python kills or freezes a thread that wants the GIL while it exits. So from then on no thread may
// enter, and the exit waits for those that have.
std::atomic<bool> python_is_exiting{false};
std::atomic<int> threads_in_python{0};

void AwaitThreadsInPython() {
  python_is_exiting = true;
  const py::gil_scoped_release unlocked;
  const auto deadline = Clock::now() + std::chrono::seconds(10);
  while (threads_in_python > 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Status StatusOf(const py::error_already_set& error) {
  const py::module_ errors = py::module_::import("tensorflow_ext.errors");
  const std::string message = *ToValue(py::str(error.value())).As<std::string>();
  if (error.matches(errors.attr("DamagedDataError"))) return DataLoss(message);
  if (error.matches(errors.attr("DataError"))) return InvalidArgument(message);
  if (error.matches(PyExc_MemoryError)) return {Code::kResourceExhausted, "out of memory"};
  return FailedPrecondition(error.type().attr("__name__").cast<std::string>(), ": ", message);
}

template <typename Work>
Status InPython(const Work& work) {
  ++threads_in_python;
  Status status = WithoutThrowing([&] {
    if (python_is_exiting) return Status(Code::kCancelled, "Python is exiting");
    const py::gil_scoped_acquire locked;
    try {
      work();
      return Status();
    } catch (const py::error_already_set& error) {
      return StatusOf(error);
    }
  });
  --threads_in_python;
  return status;
}

// An object that any thread may drop.
class Held {
 public:
  explicit Held(py::object object) : object_(object.release()) {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    static_cast<void>(InPython([this] { object_.dec_ref(); }));
  }

  py::handle get() const { return object_; }

 private:
  py::handle object_;
};

struct PythonBatch final : arrow::Batch {
  // The two capsules of __arrow_c_array__(), and the size in bytes.
  explicit PythonBatch(const py::tuple& parts) : capsules(parts) {
    schema = py::capsule(parts[0]).get_pointer<arrow::ArrowSchema>();
    array = py::capsule(parts[1]).get_pointer<arrow::ArrowArray>();
    bytes = parts[2].cast<int64_t>();
  }

  Held capsules;
};

class PythonBatches final : public arrow::Batches {
 public:
  explicit PythonBatches(py::object iterator) : iterator_(std::move(iterator)) {}

  Status Next(std::unique_ptr<arrow::Batch>* batch) override {
    return InPython([&] {
      const auto next = py::reinterpret_steal<py::object>(PyIter_Next(iterator_.get().ptr()));
      if (PyErr_Occurred() != nullptr) throw py::error_already_set();
      *batch = next ? std::make_unique<PythonBatch>(next) : nullptr;
    });
  }

 private:
  Held iterator_;
};

class PythonTable final : public arrow::Table {
 public:
  explicit PythonTable(const py::object& table) : table_(table) {
    for (const auto& [rows, bytes] :
         table.attr("parts").cast<std::vector<std::pair<int64_t, int64_t>>>()) {
      parts.push_back({rows, bytes});
    }
  }

  Status Read(size_t part, int64_t batch_bytes, std::unique_ptr<arrow::Batches>* batches) override {
    return InPython([&] {
      *batches = std::make_unique<PythonBatches>(table_.get().attr("exported")(part, batch_bytes));
    });
  }

 private:
  Held table_;
};

// read(offset, size) and the size, for a file that pyarrow cannot open by its name.
py::tuple ReaderOf(const std::shared_ptr<const io::File>& file) {
  const auto read = [file](uint64_t offset, size_t size) {
    std::string bytes;
    RunUnlocked([&] { return file->ReadString(offset, size, &bytes); });
    return py::bytes(bytes);
  };
  return py::make_tuple(py::cpp_function(read), file->size());
}

Status OpenInPython(const arrow::TableRequest& request, std::shared_ptr<arrow::Table>* table) {
  return InPython([&] {
    const py::module_ input = py::module_::import("tensorflow_ext._src.text.arrow_input");
    const py::object sources = FromValue(request.sources);
    *table = std::make_shared<PythonTable>(
        request.file == nullptr
            ? input.attr("open_stream")(request.token, sources)
            : input.attr("open_file")(Text(request.path), ReaderOf(request.file),
                                      FromValue(request.partitions), sources));
  });
}

// None for a file that is neither Parquet nor Arrow. Otherwise what open_file() needs to know.
py::object ArrowFileFacts(const std::string& path) {
  std::unique_ptr<io::File> file;
  RunUnlocked([&] {
    const io::FileSystem& files = PythonFileSystems();
    return arrow::IsArrowFile(files, path) ? files.Open(path, &file) : Status();
  });
  if (file == nullptr) return py::none();
  Value::Dict partitions;
  for (const auto& [name, value] : io::PartitionsOf(path)) partitions.emplace_back(name, value);
  return py::make_tuple(ReaderOf(std::move(file)), FromValue(partitions));
}

}  // namespace

void BindArrowDecoder(py::module_& module) {
  constexpr arrow::OpenTable kOpen = OpenInPython;
  module.attr("arrow_decoder") =
      py::capsule(reinterpret_cast<void*>(kOpen), arrow::kDecoderCapsule);
  module.def("arrow_file_facts", ArrowFileFacts);
  module.def("await_arrow_readers", AwaitThreadsInPython);
}

}  // namespace tfext
