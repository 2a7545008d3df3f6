// Tables of fields. One row of a table gives a field's name, type and shape, and how to fill it.

#ifndef KERNELS_CORE_BATCH_FIELD_H_
#define KERNELS_CORE_BATCH_FIELD_H_

#include <algorithm>
#include <cstring>
#include <functional>
#include <iterator>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/base/options.h"
#include "kernels/core/batch/row_writer.h"

namespace tfext::batch {

// `Rows` is an indexable container whose first writer->rows() items are the batch.
template <typename Rows>
struct Field {
  using Row = typename Rows::value_type;

  // get(row) is converted to T.
  template <typename T, typename Get>
  static Field Number(std::string name, Get get) {
    return {{std::move(name), TypeOf<T>(), {}}, [get](const Rows& rows, RowWriter* writer) {
              return writer->AddNumbers<T>([&](size_t i) { return get(rows[i]); });
            }};
  }

  // fill(row, cells) writes an array of `shape`.
  template <typename T, typename Fill>
  static Field Array(std::string name, const Shape& shape, Fill fill) {
    return {{std::move(name), TypeOf<T>(), shape},
            [shape, fill](const Rows& rows, RowWriter* writer) {
              return writer->AddArrays<T>(shape, [&](size_t i, T* cells) { fill(rows[i], cells); });
            }};
  }

  // get(row) is a std::array of bytes.
  template <typename Get>
  static Field Bytes(std::string name, Get get) {
    constexpr int64_t kSize = sizeof(std::invoke_result_t<Get, const Row&>);
    return Array<uint8_t>(std::move(name), {kSize}, [get](const Row& row, uint8_t* cells) {
      std::memcpy(cells, get(row).data(), kSize);
    });
  }

  // get(row) refers to a string in the row.
  template <typename Get>
  static Field Text(std::string name, Get get) {
    return {{std::move(name), Type::kString, {}}, [get](const Rows& rows, RowWriter* writer) {
              return writer->AddStrings([&](size_t i) -> std::string_view { return get(rows[i]); });
            }};
  }

  // fill(row, cells) writes size(row) values.
  template <typename T, typename Size, typename Fill>
  static Field Ragged(std::string name, Size size, Fill fill) {
    return {{std::move(name), TypeOf<T>(), {kAnySize}, Layout::kRagged},
            [size, fill](const Rows& rows, RowWriter* writer) {
              return writer->AddRagged<T>([&](size_t i) { return size(rows[i]); },
                                          [&](size_t i, T* cells) { fill(rows[i], cells); });
            }};
  }

  // Makes a field that comes only when `fields` names it.
  Field OnRequest() && {
    by_default = false;
    return std::move(*this);
  }

  OutputSpec spec;
  std::function<Status(const Rows&, RowWriter*)> emit;
  bool by_default = true;
};

// Returns the fields that the option `fields` names, or for None the default ones. They are sorted
// by name, as tf.data lists the tensors of a dict. A field is anything with a `spec` and a
// `by_default`.
template <typename AnyField>
std::vector<AnyField> ChooseFields(Options& options, const std::vector<AnyField>& table) {
  std::vector<AnyField> chosen;
  const Value& given = options.Get("fields");
  if (given.is_none()) {
    std::copy_if(table.begin(), table.end(), std::back_inserter(chosen),
                 [](const AnyField& field) { return field.by_default; });
  } else {
    const std::vector<std::string> names = options.Texts("fields");
    if (names.empty() || std::set(names.begin(), names.end()).size() != names.size()) {
      options.Fail("fields must hold at least one name, and each only once; got ", given.Repr());
    }
    Options::Names known;
    for (const AnyField& field : table) known.push_back(field.spec.name);
    for (const std::string& name : names) {
      chosen.push_back(table[options.CheckChoice("a field", name, known)]);
    }
  }
  std::sort(chosen.begin(), chosen.end(),
            [](const AnyField& a, const AnyField& b) { return a.spec.name < b.spec.name; });
  return chosen;
}

// The outputs that a RowWriter makes of these fields. A ragged field of a single row is dense.
template <typename AnyField>
std::vector<OutputSpec> SpecsOf(const std::vector<AnyField>& fields, bool single) {
  std::vector<OutputSpec> specs;
  for (const AnyField& field : fields) {
    specs.push_back(field.spec);
    if (single) specs.back().layout = Layout::kDense;
  }
  return specs;
}

template <typename Rows>
Status EmitFields(const std::vector<Field<Rows>>& fields, const Rows& rows, RowWriter* writer) {
  for (const Field<Rows>& field : fields) TFEXT_RETURN_IF_ERROR(field.emit(rows, writer));
  return {};
}

}  // namespace tfext::batch

#endif  // KERNELS_CORE_BATCH_FIELD_H_
