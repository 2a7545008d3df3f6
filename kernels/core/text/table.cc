#include "kernels/core/text/table.h"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "kernels/core/text/cells.h"
#include "kernels/core/text/number_cells.h"
#include "kernels/core/text/table_head.h"
#include "kernels/core/text/unicode.h"

namespace tfext {
namespace {

// Empty cells come at random, and the hash would mispredict their length. So in their place it gets
// eight bytes of whatever follows, and ToBuckets() ignores the result.
[[gnu::noinline]] void HashCells(HashFunction hash, const CellRun cells, uint64_t* hashes) {
  for (size_t i = 0; i < cells.count; ++i) {
    const std::string_view cell = cells[i];
    hashes[i] = hash(cell.data(), cell.size() + (cell.empty() ? 1 : 0) * size_t{8});
  }
}

[[gnu::noinline]] void ToBuckets(const Buckets buckets, const CellRun cells, const uint64_t* hashes,
                                 uint64_t of_empty, int64_t* out, size_t step) {
  for (size_t i = 0; i < cells.count; ++i) {
    const uint64_t empty = -static_cast<uint64_t>(cells[i].empty());
    out[i * step] = buckets.Of((hashes[i] & ~empty) | (of_empty & empty));
  }
}

// Splits some rows first, and then reads one column after another. So each loop has
// one kind of cell, and no cell waits for the one before it.
class TableParser final : public RowsParser {
 public:
  TableParser(const TableOptions& options, const TableHead& head)
      : options_(options), head_(head), stride_(head.width + 1) {
    // A word for a missing value may look like a number, such as -999.
    scans_numbers_ = options.vectors && options.numbers.is_plain();
    scans_hex_ = options.vectors;
    for (const std::string& word : options.numbers.missing) {
      if (word.empty()) continue;
      scans_numbers_ &= word.find_first_not_of("0123456789-.") != std::string::npos;
      scans_hex_ &= word.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos;
    }
    for (const ColumnSpec& column : options.columns) {
      buckets_.emplace_back(column.kind == ColumnKind::kHashed ? column.num_buckets : 0);
      if (column.kind == ColumnKind::kHashed) hash_of_empty_ = options.hash("", 0);
      std::unique_ptr<LineParser>& parser = list_parsers_.emplace_back();
      if (column.kind == ColumnKind::kSparse) parser = SparseRowParser::For(column.rows);
      if (column.kind == ColumnKind::kKeys) parser = NewKeyValuesParser(column.keys);
    }
  }

  void Parse(RawRows* raw, Block* block) override {
    block_ = block;
    text_ = raw->text.data();
    is_ascii_.reset();
    raw_size_ = raw->text.size();
    for (size_t row = 0; row < raw->rows.size();) {
      row = Split(raw, row);
      for (size_t i = 0; slots() > 0 && i < options_.columns.size(); ++i)
        Read(i, &block->columns[i]);
    }
    std::sort(block->bad_rows.begin(), block->bad_rows.end(),
              [](const auto& a, const auto& b) { return a.row < b.row; });
  }

 private:
  // Splits as many rows from the `i`th on as the fastest cache holds, and returns where they end.
  // Each that has the right number of cells gets a slot.
  size_t Split(RawRows* raw, size_t i) {
    constexpr size_t kTileBytes = size_t{8} << 10U;
    constexpr size_t kTileRows = 32;
    starts_.Truncate(0);
    row_of_slot_.clear();
    const size_t limit = raw->rows[i].begin + kTileBytes;
    for (; i < raw->rows.size() && (raw->rows[i].begin < limit || slots() % kTileRows != 0); ++i) {
      const auto [begin, end, has_quoted_cell] = raw->rows[i];
      const size_t first = starts_.size();
      starts_.Append(begin);
      if (has_quoted_cell || head_.dialect.strip) {
        const Status status = UnquoteCells(head_.dialect, raw->text.data(), begin, end, &starts_);
        if (!status.ok()) {
          block_->bad_rows.push_back({i, status.Within(Name(starts_.size() - first - 1)), false});
          starts_.Truncate(first);
          continue;
        }
      } else {
        starts_.Extend(FindAll(head_.dialect.delimiter, text_, begin, end,
                               starts_.Room(end - begin + kTextPadding), options_.vectors));
        starts_.Append(end + 1);
      }
      if (starts_.size() - first != stride_) {
        block_->bad_rows.push_back({i, WrongWidth(starts_.size() - first - 1, raw->row(i)), false});
        starts_.Truncate(first);
        continue;
      }
      row_of_slot_.push_back(i);
    }
    is_bad_.assign(row_of_slot_.size(), false);
    return i;
  }

  Status WrongWidth(size_t cells, std::string_view row) const {
    const char* hint =
        cells > head_.width
            ? "; quote a cell that holds the delimiter, or see delimiter= and decimal="
            : "; for a title see skip_lines=, and for a footer on_error=";
    if (options_.checks_utf8 && !IsUtf8(row)) hint = "; it is not UTF-8 either, so see encoding=";
    return InvalidArgument(Name(std::min(cells, head_.width)), "the row has ", cells,
                           cells == 1 ? " cell" : " cells", ", and the table has ", head_.width,
                           hint);
  }

  std::string Name(size_t position) const {
    const bool named = position < head_.names.size();
    return Cat("column ", position, named ? " (" + Quoted(head_.names[position]) + ")" : "", ": ");
  }

  size_t slots() const { return row_of_slot_.size(); }

  CellRun Cells(size_t position) const { return {text_, &starts_[position], stride_, slots()}; }
  std::string_view Cell(size_t slot, size_t position) const { return Cells(position)[slot]; }

  // The first fault of a row is the one reported.
  void Reject(size_t slot, size_t position, const Status& status) {
    if (is_bad_[slot]) return;
    is_bad_[slot] = true;
    block_->bad_rows.push_back({row_of_slot_[slot], status.Within(Name(position)), true});
  }

  void Read(size_t index, Column* column) {
    const ColumnSpec& spec = options_.columns[index];
    const std::vector<size_t>& positions = head_.positions[index];
    const bool hashes_keys = spec.kind == ColumnKind::kKeys && spec.keys.kind == KeyKind::kHash;
    if (spec.kind == ColumnKind::kText || spec.kind == ColumnKind::kHashed || hashes_keys) {
      CheckEncoding(positions);
    }
    if (spec.is_list()) {
      ReadLists(list_parsers_[index].get(), positions[0], column);
    } else if (spec.kind == ColumnKind::kText) {
      ReadText(positions, column);
    } else if (spec.kind == ColumnKind::kHashed) {
      ReadHashes(buckets_[index], positions, column);
    } else if (spec.kind == ColumnKind::kHex || spec.output.type == ValueType::kUint64) {
      ReadNumbers<uint64_t>(spec, positions, column);
    } else {
      WithValueType(spec.output.type,
                    [&](auto zero) { ReadNumbers<decltype(zero)>(spec, positions, column); });
    }
  }

  // The same word in another encoding would silently be another word, with another hash.
  void CheckEncoding(const std::vector<size_t>& positions) {
    if (!options_.checks_utf8) return;
    if (!is_ascii_) is_ascii_ = IsAscii({text_, raw_size_});
    if (*is_ascii_) return;
    for (size_t slot = 0; slot < slots(); ++slot) {
      for (const size_t position : positions) {
        const std::string_view cell = Cell(slot, position);
        if (IsAscii(cell) || IsUtf8(cell)) continue;
        Reject(
            slot, position,
            InvalidArgument(Quoted(cell), " is not valid text; give the file's encoding=, such as",
                            R"( "cp1252", or "bytes" to take cells as they are)"));
      }
    }
  }

  template <typename T>
  void ReadNumbers(const ColumnSpec& spec, const std::vector<size_t>& positions, Column* column) {
    const size_t step = positions.size();
    const bool has_fallback = spec.fallback.size() == sizeof(T);
    const T fallback_value = has_fallback ? Load<T>(spec.fallback.data()) : T{0};
    const T* const fallback = has_fallback ? &fallback_value : nullptr;
    T* out = column->ExtendValues<T>(slots() * step);
    T* const values = reinterpret_cast<T*>(room_.Room((slots() + kSpareValues) * sizeof(T)));
    for (const size_t position : positions) {
      const auto read = [&](size_t slot) {
        const Status status = ReadCell(spec, Cell(slot, position), fallback, values + slot);
        if (!status.ok()) Reject(slot, position, status);
      };
      if (spec.kind == ColumnKind::kHex ? scans_hex_ : scans_numbers_) {
        uint32_t* const missed = missed_.Room(slots());
        std::for_each_n(missed, Scan(spec, Cells(position), fallback, values, missed), read);
      } else {
        for (size_t slot = 0; slot < slots(); ++slot) read(slot);
      }
      if (step == 1) {
        std::memcpy(out, values, slots() * sizeof(T));
      } else {
        for (size_t slot = 0; slot < slots(); ++slot)
          std::memcpy(out + slot * step, values + slot, sizeof(T));
      }
      ++out;
    }
  }

  template <typename T>
  static size_t Scan(const ColumnSpec& spec, const CellRun& cells, const T* fallback, T* values,
                     uint32_t* missed) {
    if constexpr (std::is_unsigned_v<T>) {
      if (spec.kind == ColumnKind::kHex) return ScanHexCells(cells, fallback, values, missed);
    }
    return ScanCells(cells, fallback, values, missed);
  }

  template <typename T>
  Status ReadCell(const ColumnSpec& spec, std::string_view cell, const T* fallback,
                  T* value) const {
    if constexpr (std::is_unsigned_v<T>) {
      if (spec.kind == ColumnKind::kHex)
        return ReadHexCell(cell, options_.numbers, fallback, value);
    }
    return ReadNumberCell(cell, options_.numbers, fallback, value);
  }

  void ReadText(const std::vector<size_t>& positions, Column* column) const {
    for (size_t slot = 0; slot < slots(); ++slot) {
      for (const size_t position : positions) {
        const std::string_view cell = Cell(slot, position);
        column->values.Append(cell.data(), cell.size());
        column->splits.Append(static_cast<int64_t>(column->values.size()));
      }
    }
  }

  void ReadHashes(const Buckets& buckets, const std::vector<size_t>& positions, Column* column) {
    int64_t* out = column->ExtendValues<int64_t>(slots() * positions.size());
    auto* const hashes = reinterpret_cast<uint64_t*>(room_.Room(slots() * sizeof(uint64_t)));
    for (const size_t position : positions) {
      HashCells(options_.hash, Cells(position), hashes);
      ToBuckets(buckets, Cells(position), hashes, hash_of_empty_, out++, positions.size());
    }
  }

  void ReadLists(LineParser* parser, size_t position, Column* column) {
    for (size_t slot = 0; slot < slots(); ++slot) {
      const Status status = parser->Parse(Cell(slot, position), column);
      if (status.ok()) continue;
      Reject(slot, position, status);
      column->splits.Append(static_cast<int64_t>(column->ids.size()));
    }
  }

  const TableOptions& options_;
  const TableHead& head_;
  const size_t stride_;
  bool scans_numbers_;
  bool scans_hex_;
  std::vector<std::unique_ptr<LineParser>> list_parsers_;
  std::vector<Buckets> buckets_;
  uint64_t hash_of_empty_ = 0;

  // During Parse(). For each slot, starts_ has the start of each cell and of a cell beyond.
  Block* block_ = nullptr;
  const char* text_ = nullptr;
  size_t raw_size_ = 0;
  std::optional<bool> is_ascii_;
  Buffer<uint32_t> starts_;
  std::vector<size_t> row_of_slot_;
  std::vector<bool> is_bad_;
  Buffer<uint32_t> missed_;
  // For a column of any type.
  Buffer<char> room_;
};

class TableFormat final : public TextFormat {
 public:
  explicit TableFormat(const TableOptions& options)
      : options_(options), accepts_empty_row_(options.AcceptsEmptyRow()) {}

  std::vector<OutputSpec> outputs() const override {
    std::vector<OutputSpec> outputs;
    outputs.reserve(options_.columns.size());
    for (const ColumnSpec& column : options_.columns) outputs.push_back(column.output);
    return outputs;
  }

  Status ReadHead(RowCutter* cutter) override {
    has_noticed_ = false;
    TFEXT_RETURN_IF_ERROR(ReadTableHead(options_, cutter, &head_));
    notice = head_.notice;
    return {};
  }

  // A row of empty cells may be a sample without values, or a gap in a spreadsheet.
  bool IsRow(std::string_view text) override {
    if (!HasNoContent(head_.dialect, text)) return true;
    if (CellsOf(head_.dialect, text).size() != head_.width) return false;
    if (options_.keep_blank_rows) return *options_.keep_blank_rows;
    if (!accepts_empty_row_) return false;
    const bool keeps = head_.width > 1 || !Unpadded(text).empty();
    if (!std::exchange(has_noticed_, true)) {
      notice = Cat("this row and others without any content are ", keeps ? "kept" : "left out",
                   R"(; settle it with blank_rows="keep" or "skip")");
    }
    return keeps;
  }

  std::unique_ptr<RowsParser> NewParser() const override {
    return std::make_unique<TableParser>(options_, head_);
  }

 private:
  const TableOptions& options_;
  const bool accepts_empty_row_;
  TableHead head_;
  bool has_noticed_ = false;
};

}  // namespace

std::unique_ptr<TextFormat> NewTableFormat(const TableOptions& options) {
  return std::make_unique<TableFormat>(options);
}

}  // namespace tfext
