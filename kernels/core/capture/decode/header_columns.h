#ifndef KERNELS_CORE_CAPTURE_PACKETS_HEADER_COLUMNS_H_
#define KERNELS_CORE_CAPTURE_PACKETS_HEADER_COLUMNS_H_

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/batch/row_writer.h"
#include "kernels/core/capture/decode/decoder.h"
#include "kernels/core/capture/decode/undecoded_log.h"

namespace tfext::capture {

// The decoded fields, as PcapDataset and decode_packets give them.
std::vector<batch::OutputSpec> HeaderFields();

// Decodes packets, and collects the fields that are wanted. They go by their public names.
class HeaderColumns {
 public:
  // Ignores names that are not those of decoded fields.
  HeaderColumns(const std::vector<std::string>& names, Tunnels tunnels);

  // Has the packets that cannot be decoded counted there.
  void ReportTo(Reporter* reporter) { undecoded_ = UndecodedLog(reporter); }

  bool empty() const { return columns_.empty(); }

  void Add(const Packet& packet) {
    Decode(packet, tunnels_, &block_[in_block_]);
    undecoded_.Note(block_[in_block_]);
    if (++in_block_ == block_.size()) Flush();
  }

  // Needs as many rows in `columns` as there are packets.
  Status Emit(std::string_view name, batch::RowWriter* columns);
  void Clear();

  struct Field;

 private:
  struct Column {
    const Field* field;
    std::vector<char> cells;
  };

  void Flush();

  Tunnels tunnels_;
  UndecodedLog undecoded_;
  std::vector<Column> columns_;
  size_t rows_ = 0;
  // Few enough to stay in the first-level cache until they are sorted into columns.
  std::array<Headers, 64> block_;
  size_t in_block_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_PACKETS_HEADER_COLUMNS_H_
