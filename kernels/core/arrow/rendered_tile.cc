#include "kernels/core/arrow/rendered_tile.h"

#include <algorithm>
#include <numeric>

#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/scan/unicode.h"

namespace tfext::arrow {
namespace {

// Cells are found by 32-bit offsets.
constexpr size_t kMaxText = size_t{1} << 31U;

Status TooLong() { return InvalidArgument("it and its neighbours hold more than 2 GiB of text"); }

}  // namespace

bool HoldsPairs(const Values& list) {
  const Values& items = list.children()[0];
  const std::vector<Values>& fields = items.children();
  return items.kind() == Values::Kind::kStruct && fields.size() == 2 && fields[0].is_scalar() &&
         fields[1].is_scalar();
}

void RenderedTile::Start(size_t slots, OnFault on_fault) {
  slots_ = slots;
  on_fault_ = std::move(on_fault);
  text_.Truncate(0);
  starts_.Truncate(0);
  starts_.Append(0);
}

void RenderedTile::Add(const Values& values, int64_t index, const ListMarks& marks) {
  const size_t start = text_.size();
  const auto fail = [&](const Status& status) {
    text_.Truncate(start);
    Reject((starts_.size() - 1) % slots_, (starts_.size() - 1) / slots_, status);
  };
  if (index >= 0 && values.kind() != Values::Kind::kList) {
    values.Render(index, &text_);
  } else if (index >= 0 && values.IsValid(index)) {
    if (const Status status = AddList(values, index, marks); !status.ok()) fail(status);
  }
  if (text_.size() > std::max(start, kMaxText)) fail(TooLong());
  text_.Append('\n');
  starts_.Append(static_cast<uint32_t>(text_.size()));
}

Status RenderedTile::AddList(const Values& list, int64_t index, const ListMarks& marks) {
  const Values& items = list.children()[0];
  const auto [first, count] = list.Items(index);
  const bool has_pairs = items.kind() == Values::Kind::kStruct;
  for (int64_t i = first; i < first + count; ++i) {
    if (i > first) text_.Append(marks.between);
    Status status;
    if (has_pairs) {
      const int64_t field = items.IsValid(i) ? items.InFields(i) : -1;
      status = AddItem(items.children()[0], field, marks);
      text_.Append(marks.within);
      if (status.ok()) status = AddItem(items.children()[1], field, marks);
    } else {
      status = AddItem(items, i, marks);
    }
    if (!status.ok()) return status.Within("item ", i - first, " ");
    if (text_.size() > kMaxText) return TooLong();
  }
  // Otherwise ["NA"] would be a missing cell, and ["[a", "b]"] a list in brackets.
  if (marks.is_split && count > 0 && items.plain().kind() == Values::Kind::kText) {
    text_.Append(marks.between);
  }
  return {};
}

Status RenderedTile::AddItem(const Values& values, int64_t index, const ListMarks& marks) {
  const size_t start = text_.size();
  if (index >= 0) values.Render(index, &text_);
  if (!marks.is_split) return {};
  const std::string_view item(text_.data() + start, text_.size() - start);
  if (text::Unpadded(item).empty()) return InvalidArgument("is null or empty");
  const auto is_mark = [](char c) {
    return c == ListMarks::kBetweenItems || c == ListMarks::kWithinPair;
  };
  if (std::none_of(item.begin(), item.end(), is_mark)) return {};
  return InvalidArgument("has the control character 0x1e or 0x1f, which no key may have");
}

void RenderedTile::ReadWith(text::ColumnReader& reader, size_t positions, text::Column* column) {
  std::fill_n(text_.Room(text::kTextPadding), text::kTextPadding, '\n');
  positions_.resize(positions);
  std::iota(positions_.begin(), positions_.end(), 0);
  reader.Read(*this, positions_, column);
}

void RenderedTile::CheckEncoding(const std::vector<size_t>& positions) {
  if (!checks_utf8_ || text::IsAscii({text_.data(), text_.size()})) return;
  for (const size_t position : positions) {
    const text::CellRun cells = Cells(position);
    for (size_t slot = 0; slot < slots_; ++slot) {
      if (text::IsUtf8(cells[slot])) continue;
      Reject(slot, position,
             InvalidArgument(Quoted(cells[slot]),
                             R"( is not UTF-8; encoding="bytes" takes cells as they are)"));
    }
  }
}

}  // namespace tfext::arrow
