#ifndef KERNELS_CORE_ARROW_RENDERED_TILE_H_
#define KERNELS_CORE_ARROW_RENDERED_TILE_H_

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "kernels/core/arrow/values.h"
#include "kernels/core/text/columns/column.h"

namespace tfext::arrow {

// How a list or map becomes one cell.
struct ListMarks {
  // No key or number has these, so none is misread.
  static constexpr char kBetweenItems = '\x1f';
  static constexpr char kWithinPair = '\x1e';

  char between = ',';
  char within = ':';
  // Whether the cell will be split again, so that an item which would not survive that is a fault.
  bool is_split = false;
};

// Whether a list's items are pairs: it is a map, or a list of structs of two scalars.
bool HoldsPairs(const Values& list);

// Arrow values as cells of text, which every spec can read.
class RenderedTile final : public text::Tile {
 public:
  using OnFault = std::function<void(size_t slot, size_t position, const Status&)>;

  explicit RenderedTile(bool checks_utf8) : checks_utf8_(checks_utf8) {}

  // Empties the tile.
  void Start(size_t slots, OnFault on_fault);
  // Adds the next cell: one position's after another's. A negative index gives an empty one.
  void Add(const Values& values, int64_t index, const ListMarks& marks = {});
  // Runs a reader over all positions.
  void ReadWith(text::ColumnReader& reader, size_t positions, text::Column* column);

  size_t slots() const override { return slots_; }
  text::CellRun Cells(size_t position) const override {
    return {text_.data(), starts_.data() + position * slots_, 1, slots_};
  }
  void Reject(size_t slot, size_t position, const Status& status) override {
    on_fault_(slot, position, status);
  }
  void CheckEncoding(const std::vector<size_t>& positions) override;

 private:
  Status AddList(const Values& list, int64_t index, const ListMarks& marks);
  Status AddItem(const Values& values, int64_t index, const ListMarks& marks);

  const bool checks_utf8_;
  size_t slots_ = 0;
  OnFault on_fault_;
  text::Buffer<char> text_;
  text::Buffer<uint32_t> starts_;
  std::vector<size_t> positions_;
};

}  // namespace tfext::arrow

#endif  // KERNELS_CORE_ARROW_RENDERED_TILE_H_
