// What the user says about a table.

#ifndef KERNELS_CORE_TEXT_TABLE_OPTIONS_H_
#define KERNELS_CORE_TEXT_TABLE_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/text/block.h"
#include "kernels/core/text/buckets.h"
#include "kernels/core/text/key_values.h"
#include "kernels/core/text/sparse_rows.h"

namespace tfext {

constexpr size_t kMaxColumns = size_t{1} << 22U;

enum class ColumnKind { kNumber, kText, kHex, kHashed, kSparse, kKeys };

// A column of the file.
struct Source {
  static constexpr int64_t kByName = -1;

  int64_t position = kByName;
  std::string name;
};

// An output, and the cells that it is made of.
struct ColumnSpec {
  bool is_list() const { return kind == ColumnKind::kSparse || kind == ColumnKind::kKeys; }
  char list_delimiter() const {
    return kind == ColumnKind::kKeys ? keys.delimiter : rows.delimiter;
  }

  ColumnKind kind = ColumnKind::kNumber;
  // Only one for a list.
  std::vector<Source> sources;
  OutputSpec output;
  // For kNumber and kHex: the bytes of the value of a missing cell, or none.
  std::string fallback;
  int64_t num_buckets = 0;  // For kHashed.
  RowFormat rows;           // For kSparse.
  KeyFormat keys;           // For kKeys.
};

struct NumberStyle {
  // Whether the fast paths read a number as this style does.
  bool is_plain() const { return decimal.value_or('.') == '.' && thousands != '.'; }

  // A point, if the user has not said.
  std::optional<char> decimal;
  std::optional<char> thousands;
  // Cells that count as empty, in any letter case.
  std::vector<std::string> missing;
};

struct TableOptions {
  // Whether every cell of a row can be empty.
  bool AcceptsEmptyRow() const;
  // Refuses what the parsers cannot do.
  Status Check() const;

  std::vector<ColumnSpec> columns;
  // What is not given is detected.
  std::optional<char> delimiter;
  std::optional<bool> strip;
  std::optional<bool> keep_blank_rows;
  bool header = false;
  int64_t skip_lines = 0;
  std::optional<char> quote = '"';
  NumberStyle numbers;
  bool checks_utf8 = true;
  HashFunction hash = nullptr;
  bool vectors = HasVectors();
};

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_TABLE_OPTIONS_H_
