#include "kernels/core/text/columns/column_survey.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/core/text/columns/time_cells.h"
#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {
namespace {

Value Digits(long double integer) {
  return integer < 0 ? Cat(static_cast<int64_t>(integer)) : Cat(static_cast<uint64_t>(integer));
}

}  // namespace

void ColumnSurvey::Moments::Add(long double value) {
  if (count++ == 0) {
    min = max = value;
    origin = std::isfinite(value) ? value : 0;
  }
  min = std::min(min, value);
  max = std::max(max, value);
  sum += value - origin;
  squares += (value - origin) * (value - origin);
}

ColumnSurvey::ColumnSurvey(NumberStyle style, std::optional<char> list_delimiter,
                           bool may_have_pairs, size_t max_bytes)
    : style_(std::move(style)),
      list_delimiter_(list_delimiter),
      counts_words_(max_bytes > 0),
      literal_(list_delimiter.value_or(','), ':'),
      cells_(max_bytes),
      items_(max_bytes),
      has_pairs_(may_have_pairs) {}

void ColumnSurvey::Add(std::string_view cell) {
  const std::string_view bare = Unpadded(cell);
  if (style_.IsMissing(bare) || bare == "nan" || bare == "NaN") {
    ++missing_;
    return;
  }
  ++count_;
  if (counts_words_ && !list_delimiter_) cells_.Add(cell);
  if (fits_list_) {
    const bool in_brackets = literal_.Read(bare) == ListLiteral::Result::kList;
    if (in_brackets || list_delimiter_) {
      has_list_ = true;
      numbers_.fits = truths_.fits = times_.fits = false;
      if (in_brackets) return AddItems(literal_.items(), ListLiteral::kItemEnd);
      return AddItems(bare, *list_delimiter_);
    }
    fits_list_ = false;
  }
  if (numbers_.fits) AddNumber(bare);
  if (truths_.fits) {
    // Bool reads more, but a column of "y", "no" or "F" may well have other answers further on.
    const std::optional<bool> truth = TruthOf(bare);
    truths_.fits = truth && (bare.size() > 3 || bare == "t" || bare == "f");
    truths_.Add(truth.value_or(false) ? 1 : 0);
  }
  if (times_.fits) {
    const std::optional<Instant> time = ReadIsoTime(bare);
    times_.fits = time.has_value();
    times_.Add(time.value_or(Instant()).seconds);
  }
}

void ColumnSurvey::AddNumber(std::string_view cell) {
  const char decimal = style_.decimal.value_or('.');
  if (std::any_of(cell.begin(), cell.end(), [=](char c) { return c == decimal || c > '9'; })) {
    double number = 0;
    numbers_.fits = ReadNumberCell<double>(cell, style_, nullptr, &number).ok();
    has_fractions_ = true;
    return numbers_.Add(number);
  }
  // Longer integers are ids, which as floats would lose digits.
  int64_t number = 0;
  uint64_t large = 0;
  if (ParseNumberQuickly(cell, &large) == NumberError::kNone) return numbers_.Add(large);
  numbers_.fits = ReadNumberCell<int64_t>(cell, style_, nullptr, &number).ok();
  numbers_.Add(number);
}

void ColumnSurvey::AddItems(std::string_view items, char delimiter) {
  for (Tokenizer tokens(items, delimiter, nullptr); tokens.NextToken();) {
    std::string_view item = tokens.ReadText();
    const size_t colon = item.rfind(':');
    float weight = 0;
    has_pairs_ &=
        colon == std::string_view::npos ||
        ParseNumberQuickly(Unpadded(item.substr(colon + 1)), &weight) == NumberError::kNone;
    if (has_pairs_) item = Unpadded(item.substr(0, colon));
    int64_t id = 0;
    if (has_integer_items_)
      has_integer_items_ = ParseNumberQuickly(item, &id) == NumberError::kNone;
    if (counts_words_) items_.Add(item);
  }
}

Value ColumnSurvey::Summary() const {
  const bool is_number =
      numbers_.fits && (has_fractions_ || numbers_.min >= 0 || numbers_.max <= INT64_MAX);
  const Moments* moments = is_number      ? &numbers_
                           : truths_.fits ? &truths_
                           : times_.fits  ? &times_
                                          : nullptr;
  if (count_ == 0) moments = nullptr;
  const bool is_float = moments == &numbers_ && has_fractions_;
  const char* const kind = moments == &numbers_  ? (is_float ? "float" : "int")
                           : moments == &truths_ ? "bool"
                           : moments == &times_  ? "timestamp"
                                                 : "text";
  Value::Dict summary = {{"kind", kind},
                         {"count", count_},
                         {"missing", missing_},
                         {"count_error", words().error()},
                         {"is_list", is_list()},
                         {"has_pairs", has_pairs_},
                         {"has_integer_items", has_integer_items_}};
  if (moments == nullptr) return summary;
  const long double count = moments->count;
  const long double spread = moments->squares - moments->sum * moments->sum / count;
  summary.insert(summary.end(),
                 {{"min", is_float ? static_cast<double>(moments->min) : Digits(moments->min)},
                  {"max", is_float ? static_cast<double>(moments->max) : Digits(moments->max)},
                  {"mean", static_cast<double>(moments->origin + moments->sum / count)},
                  {"variance", count > 1 ? static_cast<double>(std::max(spread, 0.0L) / (count - 1))
                                         : std::nan("")}});
  return summary;
}

}  // namespace tfext::text
