// columns.Keys.

#include <algorithm>
#include <utility>

#include "kernels/core/text/columns/list_reader.h"
#include "kernels/core/text/sparse/key_values.h"

namespace tfext::text {
namespace {

constexpr int64_t kMaxLength = int64_t{1} << 20U;
constexpr int64_t kPadding = -1;

// Takes the ragged pairs of another reader, and drops their weights or gives the rows one length.
class ReshapingReader final : public ColumnReader {
 public:
  ReshapingReader(std::unique_ptr<ColumnReader> pairs, std::optional<int64_t> length, bool weights)
      : reader_(std::move(pairs)), length_(length), weights_(weights) {}

  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override {
    pairs_.ids.Truncate(0);
    pairs_.values.Truncate(0);
    pairs_.splits.Truncate(0);
    pairs_.splits.Append(0);
    reader_->Read(tile, positions, &pairs_);
    const auto* const weights = reinterpret_cast<const float*>(pairs_.values.data());
    for (size_t row = 1; row < pairs_.splits.size(); ++row) {
      const int64_t end = pairs_.splits[row];
      const int64_t length = length_.value_or(end - pairs_.splits[row - 1]);
      const int64_t begin = std::max(pairs_.splits[row - 1], end - length);
      int64_t* const ids =
          weights_ ? column->ids.Extend(length) : column->ExtendValues<int64_t>(length);
      std::fill(std::copy_n(pairs_.ids.data() + begin, end - begin, ids), ids + length, kPadding);
      if (weights_) {
        auto* const values = column->ExtendValues<float>(length);
        std::fill(std::copy_n(weights + begin, end - begin, values), values + length, 0.0F);
      }
      column->splits.Append(column->splits[column->splits.size() - 1] + length);
    }
  }

 private:
  std::unique_ptr<ColumnReader> reader_;
  const std::optional<int64_t> length_;
  const bool weights_;
  Column pairs_;
};

std::unique_ptr<ColumnReader> NewKeysReader(const KeyFormat& format, const CellStyle& style) {
  const auto new_parser = [&](char delimiter) {
    KeyFormat styled = format;
    styled.vectors = style.vectors;
    styled.delimiter = delimiter;
    if (delimiter != format.delimiter) styled.delimiter_argument = nullptr;
    return NewKeyValuesParser(styled);
  };
  return std::make_unique<ListReader>(new_parser, format.delimiter, format.colon.value_or(':'),
                                      format.kind == KeyKind::kHash, style.numbers);
}

}  // namespace

void KeysColumn(Options& options, ColumnSpec* column) {
  KeyFormat format;
  format.kind = ReadKeyKind(options);
  format.num_buckets = options.OptionalInteger("num_buckets", {1}).value_or(0);
  format.delimiter = ReadListDelimiter(options, false, column);
  format.delimiter_argument = kListDelimiterArgument;
  const std::string colon = options.Text("kv_delim");
  format.colon = colon.empty() ? std::nullopt : std::optional(colon[0]);
  column->output = KeyValuesOutput(column->output.name);
  if (!options.Get("vocabulary").is_none()) {
    if (format.num_buckets > 0 || format.kind == KeyKind::kHex) {
      options.Fail(R"(a vocabulary numbers the keys, so leave out num_buckets and key="hex")");
    }
    format.kind = KeyKind::kHash;
    format.vocabulary = std::make_shared<const Vocabulary>(options);
  }
  const std::optional<int64_t> length = options.OptionalInteger("max_length", {1, kMaxLength});
  const bool weights = options.Flag("weights", true);
  if (length) column->output.shape = {*length};
  if (!weights) {
    column->output.type = batch::Type::kInt64;
    column->output.layout = length ? batch::Layout::kDense : batch::Layout::kRagged;
  }
  column->new_reader = [=](const CellStyle& style) -> std::unique_ptr<ColumnReader> {
    if (!length && weights) return NewKeysReader(format, style);
    return std::make_unique<ReshapingReader>(NewKeysReader(format, style), length, weights);
  };
}

}  // namespace tfext::text
