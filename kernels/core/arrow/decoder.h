// What turns Parquet files, Arrow files and Python's tables into Arrow buffers. That is pyarrow,
// behind python/arrow_decoder.cc. Every call here, and every destructor, takes the GIL.

#ifndef KERNELS_CORE_ARROW_DECODER_H_
#define KERNELS_CORE_ARROW_DECODER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/core/arrow/c_interface.h"
#include "kernels/core/base/status.h"
#include "kernels/core/base/value.h"
#include "kernels/core/io/file.h"

namespace tfext::arrow {

// Many rows, as a struct with a field for each source that was asked for. It has been validated.
struct Batch {
  virtual ~Batch() = default;

  const ArrowSchema* schema = nullptr;
  const ArrowArray* array = nullptr;
  int64_t bytes = 0;
};

// Used by one thread at a time.
class Batches {
 public:
  virtual ~Batches() = default;

  // Gives null at the end.
  virtual Status Next(std::unique_ptr<Batch>* batch) = 0;
};

// Safe for concurrent use.
class Table {
 public:
  // A row group or record batch, or all of a table that can only be read from its start.
  struct Part {
    // 0 for the last kind.
    int64_t rows;
    int64_t bytes;
  };

  virtual ~Table() = default;

  // Batches have about `batch_bytes`, if the table's format leaves a choice.
  virtual Status Read(size_t part, int64_t batch_bytes, std::unique_ptr<Batches>* batches) = 0;

  std::vector<Part> parts;
};

struct TableRequest {
  std::string path;
  // Null if `token` stands for a table in Python's memory.
  std::shared_ptr<const io::File> file;
  std::string token;
  // Names and positions of columns.
  Value::List sources;
  // The columns that the path gives, and their values.
  Value::Dict partitions;
};

// Fills in `*table`. Its failures do not name the file.
using OpenTable = Status (*)(const TableRequest& request, std::shared_ptr<Table>* table);

// The pybind11 module has its OpenTable in a capsule of this name.
constexpr char kDecoderCapsule[] = "tensorflow_ext._native.arrow_decoder";

// Calls that function. The op library is not linked with Python, and a saved graph may be all that
// a process has loaded, so this asks the interpreter for it, if there is one.
Status OpenWithDecoder(const TableRequest& request, std::shared_ptr<Table>* table);

}  // namespace tfext::arrow

#endif  // KERNELS_CORE_ARROW_DECODER_H_
