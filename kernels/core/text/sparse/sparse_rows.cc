#include "kernels/core/text/sparse/sparse_rows.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>

#include "kernels/core/text/scan/ranks.h"
#include "kernels/core/text/scan/row_scanner.h"

namespace tfext::text {
namespace {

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

template <typename T>
void Place(const T* items, size_t count, const int64_t* ranks, T* out) {
  if (ranks == nullptr) {
    std::copy_n(items, count, out);
    return;
  }
  size_t i = 0;
  // Loads first: many hosts do not let one pass a store whose address is still unknown.
  for (; i + 4 <= count; i += 4) {
    const int64_t places[] = {ranks[i], ranks[i + 1], ranks[i + 2], ranks[i + 3]};
    const T four[] = {items[i], items[i + 1], items[i + 2], items[i + 3]};
#pragma GCC unroll 4
    for (size_t j = 0; j < 4; ++j) out[places[j]] = four[j];
  }
  for (; i < count; ++i) out[ranks[i]] = items[i];
}

template <typename T>
class TypedParser final : public SparseRowParser {
 public:
  explicit TypedParser(const RowFormat& format)
      : format_(format),
        limit_(format.max_id == kWidestInBatch ? INT64_MAX : format.max_id),
        present_value_(
            format.present_value.size() == sizeof(T) ? Load<T>(format.present_value.data()) : T{1}),
        has_fields_(format.syntax == RowSyntax::kFieldKeyValues),
        narrow_ids_(std::is_same_v<T, int32_t> && format.syntax == RowSyntax::kIds &&
                    format.id_as_value) {}

  Status Parse(std::string_view line, Column* columns) override {
    Tokenizer tokens(line, format_.delimiter, format_.delimiter_argument);
    return ParseRest(&tokens, columns);
  }

  Status ParseRest(Tokenizer* tokens, Column* columns) override {
    const std::string_view text = tokens->rest();
    const bool merges = format_.sorted && format_.duplicates != Duplicates::kKeep;
    TFEXT_RETURN_IF_ERROR(Tokenize(tokens));
    const int64_t* const ranks = format_.sorted && !is_ascending_
                                     ? RankIds(ids_.data(), count_, format_.vectors, &ranks_)
                                     : nullptr;
    // The row is built behind the columns' ends, and counted in once it is known to be good.
    const Entries row = {
        columns[0].ids.Room(count_),
        reinterpret_cast<T*>(columns[0].values.Room(count_ * sizeof(T))),
        has_fields_ ? reinterpret_cast<int64_t*>(columns[1].values.Room(count_ * sizeof(int64_t)))
                    : nullptr};
    Place(ids_.data(), count_, ranks, row.ids);
    Place(values_.data(), count_, ranks, row.values);
    if (has_fields_) Place(fields_.data(), count_, ranks, row.fields);
    size_t kept = count_;
    if (merges) TFEXT_RETURN_IF_ERROR(MergeRepeats(*tokens, text, row, &kept));
    columns[0].ids.Extend(kept);
    columns[0].ExtendValues<T>(kept);
    const auto end = static_cast<int64_t>(columns[0].ids.size());
    columns[0].splits.Append(end);
    if (has_fields_) {
      columns[1].ExtendValues<int64_t>(kept);
      columns[1].splits.Append(end);
    }
    return {};
  }

 private:
  struct Entries {
    int64_t* ids;
    T* values;
    int64_t* fields;
  };

  // Reads the row's entries in input order.
  Status Tokenize(Tokenizer* tokens) {
    const size_t most = RowScanner::RoomFor(tokens->rest());
    int64_t* const ids = ids_.Room(most);
    T* const values = values_.Room(most);
    if (has_fields_) fields_.Room(most);
    is_ascending_ = false;
    count_ = format_.vectors != kNoVectors && !has_fields_ ? Scan(tokens) : 0;
    for (const bool scanned = count_ > 0; !scanned && tokens->NextToken();) {
      if (!ReadToken(tokens)) return tokens->status();
      // As unsigned, an id below the base is above any limit.
      const uint64_t id = static_cast<uint64_t>(ids[count_]) - format_.index_base;
      if (id >= limit_) return RejectId(*tokens, ids[count_]);
      if (narrow_ids_ && id > INT32_MAX) return tokens->Reject("the id overflows int32");
      ids[count_++] = static_cast<int64_t>(id);
    }
    if (format_.syntax == RowSyntax::kValues) std::iota(ids, ids + count_, 0);
    if (format_.syntax != RowSyntax::kIds) return {};
    if (format_.id_as_value) {
      std::transform(ids, ids + count_, values, [](int64_t id) { return static_cast<T>(id); });
    } else {
      std::fill_n(values, count_, present_value_);
    }
    return {};
  }

  // Returns the number of entries, or 0 to leave the row to the tokenizer.
  size_t Scan(Tokenizer* tokens) {
    tokens->NextToken();
    const std::string_view row = tokens->rest();
    if (format_.syntax == RowSyntax::kValues) {
      const size_t count = scanner_.ReadList(row, format_.delimiter, values_.data());
      return count <= limit_ ? count : 0;
    }
    auto* const ids = reinterpret_cast<uint64_t*>(ids_.data());
    const size_t count = format_.syntax == RowSyntax::kIds
                             ? scanner_.ReadList(row, format_.delimiter, ids)
                             : scanner_.ReadPairs(row, format_.delimiter, ':', ids, values_.data());
    const uint64_t base = format_.index_base;
    for (size_t i = 0; base != 0 && i < count; ++i) ids[i] -= base;
    if (count == 0) return 0;
    const bool ascends = std::is_sorted(ids, ids + count);
    uint64_t largest = ids[count - 1];
    if (!ascends) {
#pragma GCC unroll 4
      for (size_t i = 0; i < count; ++i) largest = std::max(largest, ids[i]);
    }
    // As written, an id must fit int64.
    const bool fits = largest < limit_ && largest <= (narrow_ids_ ? INT32_MAX : INT64_MAX - base);
    is_ascending_ = fits && ascends;
    return fits ? count : 0;
  }

  bool ReadToken(Tokenizer* tokens) {
    if (format_.syntax == RowSyntax::kIds) return tokens->ReadLast(&ids_[count_]);
    if (has_fields_ && !tokens->ReadKey(&fields_[count_])) return false;
    ids_[count_] = static_cast<int64_t>(count_);
    if (format_.syntax != RowSyntax::kValues && !tokens->ReadKey(&ids_[count_])) return false;
    return tokens->ReadLast(&values_[count_]);
  }

  Status RejectId(const Tokenizer& tokens, int64_t id) const {
    if (id < 0) return tokens.Reject("the id is negative");
    if (id < format_.index_base) {
      return tokens.Reject(Cat("the id is below index_base = ", format_.index_base));
    }
    if (format_.max_id == kWidestInBatch) return tokens.Reject("the id overflows the width");
    if (format_.syntax == RowSyntax::kValues) {
      return tokens.Reject(Cat("the row has more than max_id = ", format_.max_id, " values"));
    }
    return tokens.Reject(Cat("the id is ", format_.index_base == 0 ? "not below" : "above",
                             " max_id = ", format_.max_id));
  }

  // Merges equal ids in the sorted row, which was read from `text`.
  Status MergeRepeats(const Tokenizer& tokens, std::string_view text, const Entries& row,
                      size_t* size) const {
    size_t kept = 0;
    size_t repeats = 0;
    for (size_t i = 0; i < count_; ++i) {
      const bool repeated = kept > 0 && row.ids[kept - 1] == row.ids[i];
      repeats = repeated ? repeats + 1 : 0;
      if (repeated && format_.duplicates == Duplicates::kError) {
        return RejectRepeat(tokens, text, row.ids[i], repeats, " is repeated");
      }
      if (!repeated) row.ids[kept++] = row.ids[i];
      if (has_fields_) row.fields[kept - 1] = row.fields[i];
      if (!repeated || format_.duplicates == Duplicates::kLast) {
        row.values[kept - 1] = row.values[i];
      } else if (!Add(row.values[i], &row.values[kept - 1])) {
        return RejectRepeat(tokens, text, row.ids[i], repeats, " has a sum that overflows");
      }
    }
    *size = kept;
    return {};
  }

  // An error about the token that is the `occurrence`th (from 0) to hold `id`.
  Status RejectRepeat(Tokenizer tokens, std::string_view text, int64_t id, size_t occurrence,
                      const char* problem) const {
    tokens.Rewind(text);
    for (size_t i = 0; tokens.NextToken() && (ids_[i] != id || occurrence-- > 0); ++i) {
      tokens.ReadText();
    }
    return tokens.Reject(Cat("id ", id + format_.index_base, problem));
  }

  const RowFormat format_;
  const uint64_t limit_;
  const T present_value_;
  const bool has_fields_;
  const bool narrow_ids_;

  // The current row in input order. The buffers only lend their room.
  size_t count_ = 0;
  // If false, that may just not be known.
  bool is_ascending_ = false;
  Buffer<int64_t> ids_;
  Buffer<T> values_;
  Buffer<int64_t> fields_;
  Buffer<int64_t> ranks_;
  RowScanner scanner_{format_.vectors};
};

}  // namespace

std::unique_ptr<SparseRowParser> SparseRowParser::For(const RowFormat& format) {
  return WithValueType(format.type, [&](auto zero) -> std::unique_ptr<SparseRowParser> {
    return std::make_unique<TypedParser<decltype(zero)>>(format);
  });
}

}  // namespace tfext::text
