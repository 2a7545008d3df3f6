#include "kernels/core/text/columns/number_cells.h"

#include <algorithm>
#include <string>
#include <type_traits>
#include <utility>

#include "kernels/core/text/scan/numbers.h"
#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/scan/unicode.h"

namespace tfext::text {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";

bool EqualsInAnyCase(std::string_view one, std::string_view other) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c | 0x20 : +c; };
  return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                    [&](char a, char b) { return lower(a) == lower(b); });
}

template <typename T>
Status FallBack(std::string_view cell, const T* fallback, T* value) {
  if (fallback == nullptr) return LacksDefault(cell);
  *value = *fallback;
  return {};
}

// R writes 100000 as 1e+05, and does so only where no digit is lost. printf's %g, which rounds,
// leaves six digits in nine cases out of ten, and Excel writes a capital E.
void SpellOutRoundInteger(std::string* text) {
  const size_t mark = text->find("e+");
  if (mark == kNowhere || mark + 4 != text->size()) return;
  std::string digits = text->substr(0, mark);
  const size_t sign = StartsWith(digits, "-") ? 1 : 0;
  if (digits.size() > sign + 1 && digits[sign + 1] != '.') return;
  if (digits.size() > sign + 1) digits.erase(sign + 1, 1);
  uint64_t exponent = 0;
  const size_t count = digits.size() - sign;
  if (ParseNumber(text->substr(mark + 2), &exponent) == NumberError::kNone && exponent < 15 &&
      count > 0 && count < 6 && count <= exponent + 1) {
    *text = digits + std::string(exponent + 1 - count, '0');
  }
}

// With the typographic minus and spaces as their ASCII twins.
std::string InAscii(std::string_view cell) {
  constexpr std::pair<std::string_view, char> kTwins[] = {
      {"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2009", ' '}, {"\u2019", '\''}};
  std::string text;
  while (!cell.empty()) {
    const auto* twin = std::find_if(std::begin(kTwins), std::end(kTwins),
                                    [&](const auto& each) { return StartsWith(cell, each.first); });
    text += twin != std::end(kTwins) ? twin->second : cell[0];
    cell.remove_prefix(twin != std::end(kTwins) ? twin->first.size() : 1);
  }
  return std::string(Unpadded(text));
}

// Removes the marks between groups of digits. False unless the last group has three and each
// other two (as in India) or three; the first may have one, but no leading zero.
bool Ungroup(char mark, std::string* whole) {
  const size_t first = whole->find(mark);
  if (first == kNowhere) return true;
  const size_t start = whole->find_first_not_of("+-");
  if (first == start || first - start > 3 || (*whole)[start] == '0') return false;
  for (size_t at = first, next = 0; at != kNowhere; at = next) {
    next = whole->find(mark, at + 1);
    const size_t size = std::min(next, whole->size()) - at - 1;
    if (size != 3 && (size != 2 || next == kNowhere)) return false;
  }
  whole->erase(std::remove(whole->begin(), whole->end(), mark), whole->end());
  return true;
}

// Rewrites a number as ParseNumber() takes it. False if it breaks the style.
bool Normalize(const NumberStyle& style, bool integer, std::string* text) {
  const char decimal = style.decimal.value_or('.');
  const size_t split = std::min(text->find_first_of(std::string{decimal, 'e', 'E'}), text->size());
  std::string whole = text->substr(0, split);
  std::string rest = text->substr(split);
  if (style.thousands && !Ungroup(*style.thousands, &whole)) return false;
  if (whole.find('.') != kNowhere) return false;
  if (!rest.empty() && rest[0] == decimal) {
    rest[0] = '.';
    // pandas writes 12 as 12.0 if its column has a gap. But 12.000 may be twelve thousand.
    const bool doubtful = rest.size() == 4 && !style.decimal;
    if (integer && !doubtful && rest.find_first_not_of('0', 1) == kNowhere) rest.clear();
  }
  *text = whole + rest;
  if (integer) SpellOutRoundInteger(text);
  return true;
}

std::string Hint(std::string_view cell, const std::string& text, const NumberStyle& style) {
  if (!IsUtf8(cell)) return "; it is not UTF-8 either, so give the file's encoding=";
  if (!IsAscii(text)) return "; it has a character that is not ASCII";
  if (TruthOf(text)) return "; columns.Bool reads it";
  if (StartsWith(text, "# ")) return R"(; comment="#" leaves such lines out)";
  if (text.find_first_of(kDigits) == kNowhere) {
    return "; if it stands for no value, list it in missing=; for a header, title or total see"
           " header=, skip_lines= and on_error=";
  }
  if (text.find(" #") != kNowhere) return R"(; comment="#" leaves out what follows " # ")";
  if (text.back() == '-' || text.back() == ')') return "; a negative number starts with a minus";
  if (text.find_first_not_of("0123456789+-., '") != kNowhere) return "";
  if (style.decimal || style.thousands) {
    const auto shown = [](char mark) { return Quoted({&mark, 1}); };
    return Cat(" with decimal=", shown(style.decimal.value_or('.')),
               " and thousands=", style.thousands ? shown(*style.thousands) : "None");
  }
  const bool grouped = text.find_first_of(", '") != kNowhere ||
                       std::count(text.begin(), text.end(), '.') > 1 || EndsWith(text, ".000");
  return grouped ? "; say what its marks mean with decimal= and thousands=" : "";
}

}  // namespace

bool NumberStyle::IsMissing(std::string_view cell) const {
  return cell.empty() || std::any_of(missing.begin(), missing.end(), [&](const std::string& word) {
           return EqualsInAnyCase(word, cell);
         });
}

Status LacksDefault(std::string_view cell) {
  return InvalidArgument(cell.empty() ? "the cell is empty" : Quoted(cell) + " is a missing value",
                         ", and the column has no default=");
}

std::optional<bool> TruthOf(std::string_view cell) {
  // pandas writes 1.0 in a column with gaps.
  constexpr std::pair<std::string_view, std::string_view> kWords[] = {
      {"true", "false"}, {"1", "0"}, {"t", "f"}, {"yes", "no"}, {"y", "n"}, {"1.0", "0.0"}};
  for (const auto& [yes, no] : kWords) {
    if (EqualsInAnyCase(cell, yes)) return true;
    if (EqualsInAnyCase(cell, no)) return false;
  }
  return std::nullopt;
}

template <typename T>
Status ReadNumberCell(std::string_view cell, const NumberStyle& style, const T* fallback,
                      T* value) {
  cell = Unpadded(cell);
  if (style.IsMissing(cell)) return FallBack(cell, fallback, value);
  if (style.is_plain() && ParseNumberQuickly(cell, value) == NumberError::kNone) return {};
  const std::string ascii = InAscii(cell);
  std::string text = ascii;
  const NumberError error = Normalize(style, std::is_integral_v<T>, &text)
                                ? ParseNumber(text, value)
                                : NumberError::kMalformed;
  if (error == NumberError::kNone) return {};
  return InvalidArgument(NumberProblem<T>(cell, error), error == NumberError::kMalformed
                                                            ? Hint(cell, ascii, style)
                                                            : "; see the column's dtype=");
}

template Status ReadNumberCell(std::string_view, const NumberStyle&, const int32_t*, int32_t*);
template Status ReadNumberCell(std::string_view, const NumberStyle&, const int64_t*, int64_t*);
template Status ReadNumberCell(std::string_view, const NumberStyle&, const uint64_t*, uint64_t*);
template Status ReadNumberCell(std::string_view, const NumberStyle&, const float*, float*);
template Status ReadNumberCell(std::string_view, const NumberStyle&, const double*, double*);

Status ReadHexCell(std::string_view cell, const NumberStyle& style, const uint64_t* fallback,
                   uint64_t* value) {
  cell = Unpadded(cell);
  if (style.IsMissing(cell)) return FallBack(cell, fallback, value);
  const NumberError error = ParseHex(cell, value);
  return error == NumberError::kNone ? Status() : InvalidArgument(HexProblem(cell, error));
}

}  // namespace tfext::text
