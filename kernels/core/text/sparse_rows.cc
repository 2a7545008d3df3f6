#include "kernels/core/text/sparse_rows.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/core/text/tokenizer.h"

namespace tfext {
namespace {

// Enough work, at about 2 ns a byte, to be worth waking a thread for.
constexpr size_t kBlockBytes = size_t{32} << 10U;
// What an empty row costs, in bytes of text.
constexpr size_t kRowOverhead = 16;

template <typename T>
using Entries = std::vector<typename SparseRows<T>::Entry>;

template <typename T>
Status RejectId(const Tokenizer& tokens, int64_t id, const RowFormat<T>& format) {
  if (id < 0) return tokens.Reject("the id is negative");
  if (format.max_id == kWidestInBatch) return tokens.Reject("the id overflows the width");
  if (format.syntax == RowSyntax::kValues) {
    return tokens.Reject(Cat("the row has more than max_id = ", format.max_id, " values"));
  }
  return tokens.Reject(Cat("the id is not below max_id = ", format.max_id));
}

// Appends a row's entries in input order.
template <RowSyntax kSyntax, typename T>
Status Tokenize(std::string_view row, const RowFormat<T>& format, Entries<T>* entries) {
  const uint64_t limit =
      format.max_id == kWidestInBatch ? std::numeric_limits<int64_t>::max() : format.max_id;
  int64_t position = 0;
  for (Tokenizer tokens(row, format.delimiter); tokens.NextToken();) {
    int64_t id = position++;
    T value = format.present_value;
    if constexpr (kSyntax == RowSyntax::kIds) {
      if (!tokens.ReadLast(&id)) return tokens.status();
    } else {
      if (kSyntax == RowSyntax::kKeyValues && !tokens.ReadKey(&id)) return tokens.status();
      if (!tokens.ReadLast(&value)) return tokens.status();
    }
    if (static_cast<uint64_t>(id) >= limit) return RejectId(tokens, id, format);
    if (kSyntax == RowSyntax::kIds && format.id_as_value) {
      if (std::is_same_v<T, int32_t> && id > std::numeric_limits<int32_t>::max()) {
        return tokens.Reject("the id overflows int32");
      }
      value = static_cast<T>(id);
    }
    auto& entry = entries->emplace_back();
    entry.id = id;
    entry.value = value;
  }
  return {};
}

// An error about the token that is the `occurrence`th (from 0) to hold `id`, in a valid row.
template <typename T>
Status RejectRepeat(std::string_view row, const RowFormat<T>& format, int64_t id, size_t occurrence,
                    const char* problem) {
  Tokenizer tokens(row, format.delimiter);
  while (tokens.NextToken()) {
    int64_t key = 0;
    T value = 0;
    const bool read = format.syntax == RowSyntax::kIds
                          ? tokens.ReadLast(&key)
                          : tokens.ReadKey(&key) && tokens.ReadLast(&value);
    if (!read || (key == id && occurrence-- == 0)) break;
  }
  return tokens.Reject(Cat("id ", id, problem));
}

constexpr unsigned kPositionBits = 7;
constexpr size_t kShortRow = size_t{1} << kPositionBits;

// The compiler's portable vectors, of the width that every 64-bit processor has.
using IntVector [[gnu::vector_size(16)]] = int32_t;
using DoubleVector [[gnu::vector_size(16)]] = double;

// A comparison sort of random ids spends its time on mispredicted branches. Counting the smaller
// keys has none. A key is an id with its position in the low bits, which keeps the sort stable.
template <typename Key, typename Vector, typename Entry>
void SortByCounting(Entry* row, size_t size) {
  constexpr size_t kLanes = sizeof(Vector) / sizeof(Key);
  Entry copy[kShortRow];
  Key keys[kShortRow + 2 * kLanes];
  std::copy_n(row, size, copy);
  for (size_t i = 0; i < size; ++i) {
    keys[i] = static_cast<Key>(row[i].id << kPositionBits | static_cast<int64_t>(i));
  }
  std::fill_n(keys + size, 2 * kLanes, Key{0});
  for (size_t first = 0; first < size; first += 2 * kLanes) {
    const auto low = Load<Vector>(reinterpret_cast<const char*>(keys + first));
    const auto high = Load<Vector>(reinterpret_cast<const char*>(keys + first + kLanes));
    decltype(low < high) ranks[2] = {};
    for (size_t j = 0; j < size; ++j) {
      // A true comparison is -1.
      ranks[0] -= keys[j] < low;
      ranks[1] -= keys[j] < high;
    }
    for (size_t i = 0; i < std::min(2 * kLanes, size - first); ++i) {
      row[ranks[i / kLanes][i % kLanes]] = copy[first + i];
    }
  }
}

// A stable sort by id.
template <typename Entry>
void SortRow(Entry* row, size_t size) {
  const auto by_id = [](const Entry& a, const Entry& b) { return a.id < b.id; };
  if (std::is_sorted(row, row + size, by_id)) return;
  int64_t id_bits = 0;
  for (size_t i = 0; i < size; ++i) id_bits |= row[i].id;
  // Baseline x86-64 compares vectors of int32 and of double, but not of int64.
  if (size <= kShortRow && id_bits >> (31 - kPositionBits) == 0) {
    SortByCounting<int32_t, IntVector>(row, size);
  } else if (size <= kShortRow && id_bits >> (53 - kPositionBits) == 0) {
    SortByCounting<double, DoubleVector>(row, size);
  } else {
    std::stable_sort(row, row + size, by_id);
  }
}

template <typename T>
bool Add(T value, T* sum) {
  if constexpr (std::is_integral_v<T>) {
    return !__builtin_add_overflow(*sum, value, sum);
  } else {
    const bool finite = std::isfinite(*sum) && std::isfinite(value);
    *sum += value;
    return !finite || std::isfinite(*sum);
  }
}

// Merges equal ids in the sorted entries from `first` on.
template <typename T>
Status MergeRepeats(std::string_view row, const RowFormat<T>& format, size_t first,
                    Entries<T>* entries) {
  size_t kept = first;
  size_t repeats = 0;
  for (size_t i = first; i < entries->size(); ++i) {
    const auto entry = (*entries)[i];
    if (kept == first || (*entries)[kept - 1].id != entry.id) {
      (*entries)[kept++] = entry;
      repeats = 0;
      continue;
    }
    ++repeats;
    T& merged = (*entries)[kept - 1].value;
    if (format.duplicates == Duplicates::kError) {
      return RejectRepeat(row, format, entry.id, repeats, " is repeated");
    }
    if (format.duplicates == Duplicates::kLast) {
      merged = entry.value;
    } else if (!Add(entry.value, &merged)) {
      return RejectRepeat(row, format, entry.id, repeats, " has a sum that overflows");
    }
  }
  entries->resize(kept);
  return {};
}

template <typename T>
Status ParseRow(std::string_view row, const RowFormat<T>& format, Entries<T>* entries) {
  if (format.syntax == RowSyntax::kValues)
    return Tokenize<RowSyntax::kValues>(row, format, entries);
  const size_t first = entries->size();
  TFEXT_RETURN_IF_ERROR(format.syntax == RowSyntax::kIds
                            ? Tokenize<RowSyntax::kIds>(row, format, entries)
                            : Tokenize<RowSyntax::kKeyValues>(row, format, entries));
  SortRow(entries->data() + first, entries->size() - first);
  if (format.duplicates == Duplicates::kKeep) return {};
  return MergeRepeats(row, format, first, entries);
}

}  // namespace

template <typename T>
Status SparseRows<T>::Parse(const std::vector<std::string_view>& rows, const RowFormat<T>& format,
                            const Workers& workers) {
  blocks_.clear();
  size_t bytes = kBlockBytes;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (bytes >= kBlockBytes) {
      blocks_.emplace_back().first_row = row;
      bytes = 0;
    }
    bytes += rows[row].size() + kRowOverhead;
  }
  ParallelFor(workers, blocks_.size(), [&](size_t index) {
    // Built on this thread's stack: neighbours in blocks_ share cache lines.
    Entries<T> entries;
    std::vector<size_t> row_ends;
    int64_t width = 0;
    Block& block = blocks_[index];
    const size_t end = index + 1 < blocks_.size() ? blocks_[index + 1].first_row : rows.size();
    entries.reserve(kBlockBytes / 8);
    row_ends.reserve(end - block.first_row);
    for (size_t row = block.first_row; row < end; ++row) {
      if (const Status status = ParseRow(rows[row], format, &entries); !status.ok()) {
        block.status = status.Within("row ", row, ", ");
        return;
      }
      if (!entries.empty()) width = std::max(width, entries.back().id + 1);
      row_ends.push_back(entries.size());
    }
    block.entries = std::move(entries);
    block.row_ends = std::move(row_ends);
    block.width = width;
  });
  entries_ = 0;
  width_ = std::max<int64_t>(format.max_id, 0);
  for (Block& block : blocks_) {
    TFEXT_RETURN_IF_ERROR(block.status);
    block.first_entry = entries_;
    entries_ += static_cast<int64_t>(block.entries.size());
    width_ = std::max(width_, block.width);
  }
  return {};
}

template <typename T>
void SparseRows<T>::WriteSparse(int64_t* indices, T* values, const Workers& workers) const {
  ParallelFor(workers, blocks_.size(), [&](size_t index) {
    const Block& block = blocks_[index];
    int64_t* const block_indices = indices + 2 * block.first_entry;
    T* const block_values = values + block.first_entry;
    auto row = static_cast<int64_t>(block.first_row);
    size_t i = 0;
    for (const size_t end : block.row_ends) {
      for (; i < end; ++i) {
        block_indices[2 * i] = row;
        block_indices[2 * i + 1] = block.entries[i].id;
        block_values[i] = block.entries[i].value;
      }
      ++row;
    }
  });
}

template <typename T>
void SparseRows<T>::WriteDense(T* matrix, const Workers& workers) const {
  ParallelFor(workers, blocks_.size(), [&](size_t index) {
    const Block& block = blocks_[index];
    T* row = matrix + block.first_row * width_;
    size_t i = 0;
    for (const size_t end : block.row_ends) {
      std::fill_n(row, width_, T{0});
      for (int64_t previous = -1; i < end; ++i) {
        const auto [id, value] = block.entries[i];
        // A NaN is never hidden by a repeat, in either order.
        if (id != previous || value > row[id] || std::isnan(value)) row[id] = value;
        previous = id;
      }
      row += width_;
    }
  });
}

template class SparseRows<int32_t>;
template class SparseRows<int64_t>;
template class SparseRows<float>;
template class SparseRows<double>;

}  // namespace tfext
