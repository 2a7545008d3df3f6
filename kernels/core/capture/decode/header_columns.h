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

  // Returns whether the packet has an IP header.
  bool Add(const Packet& packet) {
    Headers& headers = block_[in_block_];
    Decode(packet, tunnels_, &headers);
    undecoded_.Note(headers);
    if (++in_block_ == block_.size()) Flush();
    return headers.is_ip();
  }
  // Copies rows from others of the same fields, on which Flush() has been called.
  void AddRows(const HeaderColumns& from, size_t first, size_t count);
  void Flush();

  // Needs as many rows in `columns` as there are packets.
  Status Emit(std::string_view name, batch::RowWriter* columns);
  void Clear();

  struct Field;

 private:
  struct Column {
    const Field* field;
    std::vector<char> cells;
  };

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
