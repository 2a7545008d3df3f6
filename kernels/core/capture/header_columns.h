#ifndef KERNELS_CORE_CAPTURE_HEADER_COLUMNS_H_
#define KERNELS_CORE_CAPTURE_HEADER_COLUMNS_H_

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/capture/columns.h"
#include "kernels/core/capture/decoder.h"

namespace tfext {

// Decodes packets, and collects the fields that are wanted. They go by their public names.
class HeaderColumns {
 public:
  // Ignores names that are not those of decoded fields.
  HeaderColumns(const std::vector<std::string>& names, Tunnels tunnels);

  bool empty() const { return columns_.empty(); }
  bool Has(std::string_view name) const;

  void Add(const Packet& packet) {
    Decode(packet, tunnels_, &block_[in_block_]);
    if (++in_block_ == block_.size()) Flush();
  }

  // Needs as many rows in `columns` as there are packets.
  Status Emit(std::string_view name, Columns* columns);
  void Clear();

  struct Field;

 private:
  struct Column {
    const Field* field;
    std::vector<char> cells;
  };

  void Flush();

  Tunnels tunnels_;
  std::vector<Column> columns_;
  size_t rows_ = 0;
  // Few enough to stay in the first-level cache until they are sorted into columns.
  std::array<Headers, 64> block_;
  size_t in_block_ = 0;
};

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_HEADER_COLUMNS_H_
