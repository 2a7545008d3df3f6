#include "kernels/core/arrow/converter.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "kernels/core/arrow/rendered_tile.h"

namespace tfext::arrow {
namespace {

using Kind = Values::Kind;

// A larger dictionary is more work than its rows.
bool IsWorthReading(const Values& values) {
  return values.kind() == Kind::kDictionary && values.children()[0].size() <= values.size();
}

}  // namespace

// One call of Convert().
class Converter::Slice {
 public:
  Slice(const Converter& converter, int64_t first, size_t count)
      : converter_(converter),
        specs_(converter.specs_),
        first_(converter.rows_.InFields(first)),
        count_(count),
        tile_(specs_.checks_utf8()) {}

  std::shared_ptr<text::Block> Convert() {
    std::shared_ptr<text::Block> block = text::NewBlock(specs_.all().size());
    for (index_ = 0; index_ < specs_.all().size(); ++index_) {
      text::Column* const column = &block->columns[index_];
      spec().is_cellwise ? ReadCellwise(column) : ReadAsText(column);
    }
    for (auto& [row, status] : faults_) block->bad_rows.push_back({row, std::move(status), true});
    return block;
  }

 private:
  const Specs::Spec& spec() const { return specs_.all()[index_]; }
  size_t size() const { return batch::SizeOf(spec().column->output.type); }

  void Reject(size_t row, size_t source, const Status& status) {
    if (faults_.count(row) > 0) return;
    faults_[row] = status.Within("column ", Quoted(converter_.column(spec(), source).name()), ": ");
  }

  void ReadAsText(text::Column* column) {
    ListMarks marks;
    if (spec().column->list_delimiter) {
      const bool has_own_colon = spec().options->Find("kv_delim") != nullptr;
      marks = {ListMarks::kBetweenItems, has_own_colon ? ListMarks::kWithinPair : ':', true};
    }
    tile_.Start(count_, [this](size_t row, size_t source, const Status& status) {
      Reject(row, source, status);
    });
    for (size_t source = 0; source < spec().sources.size(); ++source) {
      const Values& values = converter_.column(spec(), source);
      for (size_t row = 0; row < count_; ++row) tile_.Add(values, first_ + int64_t(row), marks);
    }
    tile_.ReadWith(*specs_.NewReader(index_, converter_.column(spec(), 0)), spec().sources.size(),
                   column);
  }

  void ReadCellwise(text::Column* column) {
    const size_t width = WidthOf(spec().lengths);
    char* out = column->values.Extend(count_ * width * size());
    for (source_ = 0; source_ < spec().sources.size(); ++source_) {
      reader_.reset();
      const size_t length = spec().lengths[source_];
      if (length == 0) {
        ReadCells({first_, count_, out, width}, std::nullopt);
      } else {
        for (size_t row = 0; row < count_; ++row) ReadVector(row, out + row * width * size());
      }
      out += std::max<size_t>(length, 1) * size();
    }
  }

  void ReadVector(size_t row, char* out) {
    const Values& lists = converter_.column(spec(), source_);
    const int64_t length = spec().lengths[source_];
    const int64_t index = first_ + static_cast<int64_t>(row);
    if (!lists.IsValid(index)) {
      left_.assign(length, 0);
      std::iota(left_.begin(), left_.end(), 0);
      return ReadLeftCells({-length, left_.size(), out, 1}, row);
    }
    const auto [first, count] = lists.Items(index);
    if (count == length) return ReadCells({first, static_cast<size_t>(count), out, 1}, row);
    Reject(row, source_,
           InvalidArgument("the list has ", count, " items, and the first had ", length,
                           "; Ids and Keys read lists of any length"));
  }

  // The cells are of one row each, or else all of `row`.
  void ReadCells(const CellRange& range, std::optional<size_t> row) {
    const Values& values = converter_.cells(spec(), source_);
    const KnownCells& known = converter_.known_[index_][source_];
    left_.clear();
    if (IsWorthReading(values)) {
      LookUp(values, range, size(), known, &left_);
    } else if (spec().casts && values.kind() == Kind::kNumber) {
      CastNumbers(values, range, spec().column->output.type, known, &left_);
    } else {
      left_.resize(range.count);
      std::iota(left_.begin(), left_.end(), 0);
    }
    if (!left_.empty()) ReadLeftCells(range, row);
  }

  void ReadLeftCells(const CellRange& range, std::optional<size_t> row) {
    const Values& values = converter_.cells(spec(), source_);
    tile_.Start(left_.size(), [this, &row](size_t slot, size_t, const Status& status) {
      Reject(row.value_or(left_[slot]), source_, status);
    });
    for (const size_t i : left_) tile_.Add(values, range.first + static_cast<int64_t>(i));
    if (reader_ == nullptr) reader_ = specs_.NewReader(index_, values);
    read_.values.Truncate(0);
    tile_.ReadWith(*reader_, 1, &read_);
    WithSize(size(), [&](auto zero) {
      for (size_t slot = 0; slot < left_.size(); ++slot) {
        std::memcpy(range.out + left_[slot] * range.step * sizeof zero,
                    &read_.values[slot * sizeof zero], sizeof zero);
      }
    });
  }

  const Converter& converter_;
  const Specs& specs_;
  const int64_t first_;
  const size_t count_;
  RenderedTile tile_;
  // The first of each row.
  std::map<size_t, Status> faults_;

  // The spec and source that are being read.
  size_t index_ = 0;
  size_t source_ = 0;
  std::unique_ptr<text::ColumnReader> reader_;
  // The cells that are left to the reader, and what it makes of them.
  std::vector<size_t> left_;
  text::Column read_;
};

Status Converter::CheckType(const Specs::Spec& spec, size_t source) const {
  const Values& values = column(spec, source);
  const auto fault = [&values](const char* problem) {
    return InvalidArgument("column ", Quoted(values.name()), ": ", problem);
  };
  const bool is_vector = spec.lengths[source] > 0;
  if (values.is_scalar()) {
    return is_vector ? fault("it holds single values, but lists in the first file") : Status();
  }
  if (values.kind() == Kind::kStruct) {
    return fault(R"(it is a struct; name one of its fields, as in "column.field")");
  }
  const bool is_list = values.kind() == Kind::kList;
  const bool has_pairs = is_list && HoldsPairs(values);
  if (!is_list || !(has_pairs || values.children()[0].is_scalar())) {
    return fault("no spec reads its type; they read single values, and lists and maps of those");
  }
  if (!spec.is_cellwise || (is_vector && !has_pairs)) return {};
  return fault(has_pairs ? "it is a map, which KeyValues and Keys read"
                         : "it holds lists, which Ids and Keys read, and Number if the first"
                           " file has one that shows their length");
}

void Converter::ReadKnownCells(size_t index, size_t source) {
  const Values& values = cells(specs_.all()[index], source);
  const int64_t count = IsWorthReading(values) ? values.children()[0].size() : 0;
  KnownCells& known = known_[index][source];
  const std::unique_ptr<text::ColumnReader> reader = specs_.NewReader(index, values);
  RenderedTile tile(specs_.checks_utf8());
  text::Column column;
  constexpr int64_t kTileRows = 1024;
  for (int64_t first = 0; first <= count; first += kTileRows) {
    const int64_t end = std::min(first + kTileRows, count + 1);
    tile.Start(end - first, [&](size_t slot, size_t, const Status&) {
      known.is_bad.resize(count + 1);
      known.is_bad[first + slot] = true;
    });
    for (int64_t i = first; i < std::min(end, count); ++i) tile.Add(values.children()[0], i);
    if (end > count) tile.Add(values, -1);
    tile.ReadWith(*reader, 1, &column);
  }
  known.values = std::move(column.values);
}

Status Converter::Prepare(const Workers& workers) {
  std::vector<std::pair<size_t, size_t>> cellwise;
  for (const Specs::Spec& spec : specs_.all()) {
    known_.emplace_back(spec.sources.size());
    for (size_t source = 0; source < spec.sources.size(); ++source) {
      TFEXT_RETURN_IF_ERROR(CheckType(spec, source));
      if (spec.is_cellwise) cellwise.emplace_back(known_.size() - 1, source);
    }
  }
  ParallelFor(workers, cellwise.size(),
              [&](size_t i) { ReadKnownCells(cellwise[i].first, cellwise[i].second); });
  return {};
}

std::shared_ptr<text::Block> Converter::Convert(int64_t first, size_t count) const {
  return Slice(*this, first, count).Convert();
}

}  // namespace tfext::arrow
