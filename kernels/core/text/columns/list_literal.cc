#include "kernels/core/text/columns/list_literal.h"

#include <algorithm>
#include <cstdint>

#include "kernels/core/base/bytes.h"
#include "kernels/core/text/scan/numbers.h"
#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
// NumPy breaks a long array into lines.
constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::string_view kInNumbers = "0123456789+-.eE";

void AppendUtf8(char32_t code, std::string* text) {
  const unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr uint8_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
  *text += static_cast<char>(kLeads[more] | code >> (6 * more));
  for (unsigned i = more; i-- > 0;) *text += static_cast<char>(0x80U | (code >> (6 * i) & 0x3fU));
}

}  // namespace

ListLiteral::Result ListLiteral::Read(std::string_view cell) {
  rest_ = Unpadded(cell);
  if (StartsWith(rest_, "c(")) rest_.remove_prefix(1);
  const size_t kind = rest_.size() < 2 ? kNowhere : std::string_view("[{(").find(rest_[0]);
  if (kind == kNowhere || rest_.back() != "]})"[kind]) return Result::kPlain;
  const bool is_round = rest_[0] == '(';
  rest_ = rest_.substr(1, rest_.size() - 2);
  items_.clear();
  has_bare_word_ = shortened_ = false;
  for (SkipSpaces(); !rest_.empty(); SkipSpaces()) {
    if (!ReadItem()) return Result::kPlain;
    SkipSpaces();
    const bool is_apart = rest_.empty() || kSpaces.find(*(rest_.begin() - 1)) != kNowhere;
    if (!Take(",") && !Take({&delimiter_, 1}) && !is_apart) return Result::kPlain;
  }
  // Logs are full of words such as "(not set)".
  if (is_round && has_bare_word_) return Result::kPlain;
  return shortened_ ? Result::kShortened : Result::kList;
}

bool ListLiteral::Take(std::string_view text) {
  if (!StartsWith(rest_, text)) return false;
  rest_.remove_prefix(text.size());
  return true;
}

void ListLiteral::SkipSpaces() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpaces), rest_.size()));
}

bool ListLiteral::ReadItem() {
  if (Take("(")) return ReadPair(')');
  if (Take("[")) return ReadPair(']');
  const size_t start = items_.size();
  const bool had_bare_word = has_bare_word_;
  if (!ReadAtom()) return false;
  const std::string_view atom = std::string_view(items_).substr(start);
  shortened_ |= !was_quoted_ && atom == "...";
  if (!was_quoted_ && (atom == "None" || atom == "null" || atom == "NULL" || atom == "nan")) {
    items_.resize(start);
    has_bare_word_ = had_bare_word;
    return true;
  }
  SkipSpaces();
  if (Take(":")) {
    items_ += colon_;
    if (!ReadAtom()) return false;
  }
  items_ += kItemEnd;
  return true;
}

bool ListLiteral::ReadPair(char closer) {
  if (!ReadAtom()) return false;
  SkipSpaces();
  if (!Take(",")) return false;
  items_ += colon_;
  if (!ReadAtom()) return false;
  items_ += kItemEnd;
  SkipSpaces();
  return Take({&closer, 1});
}

bool ListLiteral::ReadAtom() {
  SkipSpaces();
  // NumPy 2 prints a scalar as np.int64(3).
  constexpr size_t kLongestType = 12;
  const size_t open = StartsWith(rest_, "np.") ? rest_.substr(0, kLongestType).find('(') : kNowhere;
  if (open != kNowhere) rest_.remove_prefix(open + 1);
  was_quoted_ = StartsWith(rest_, "'") || StartsWith(rest_, "\"");
  if (was_quoted_) return ReadQuoted() && (open == kNowhere || Take(")"));
  // A number ends at a space, if another number or a value follows. A word does not.
  size_t end = std::min(rest_.find_first_not_of(kInNumbers), rest_.size());
  const size_t next = std::min(rest_.find_first_not_of(kSpaces, end), rest_.size());
  const char stops[] = {',', delimiter_, '[', ']', '{', '}', '(', ')', kItemEnd};
  const std::string_view ends(stops, sizeof stops);
  const bool is_number =
      end > 0 && (next == rest_.size() || ends.find(rest_[next]) != kNowhere ||
                  rest_[next] == ':' || (next > end && kInNumbers.find(rest_[next]) != kNowhere));
  if (!is_number) end = std::min(rest_.find_first_of(ends), rest_.size());
  has_bare_word_ |= !is_number;
  if (end == 0) return false;
  items_ += Unpadded(rest_.substr(0, end));
  rest_.remove_prefix(end);
  // A bracket within a word is no part of a list's syntax.
  if (StartsWith(rest_, "(") || StartsWith(rest_, "[")) return false;
  return open == kNowhere || Take(")");
}

bool ListLiteral::ReadQuoted() {
  const char quote = rest_[0];
  for (rest_.remove_prefix(1); !Take({&quote, 1});) {
    if (rest_.empty() || rest_[0] == kItemEnd) return false;
    if (Take("\\")) {
      if (!ReadEscape()) return false;
    } else {
      items_ += rest_[0];
      rest_.remove_prefix(1);
    }
  }
  return true;
}

bool ListLiteral::ReadEscape() {
  if (rest_.empty()) return false;
  const char letter = rest_[0];
  rest_.remove_prefix(1);
  const size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (digits == 0) {
    const size_t control = std::string_view("ntrbf").find(letter);
    items_ += control == kNowhere ? letter : "\n\t\r\b\f"[control];
    return letter != kItemEnd;
  }
  std::optional<char32_t> code = ReadHex(digits);
  // JSON writes a character above U+FFFF as two of UTF-16's halves.
  if (code && *code >> 10U == 0x36) {
    const std::optional<char32_t> low = Take("\\u") ? ReadHex(4) : std::nullopt;
    if (!low || *low >> 10U != 0x37) return false;
    code = 0x10000 + ((*code & 0x3ffU) << 10U | (*low & 0x3ffU));
  }
  if (!code || *code > 0x10ffff || *code >> 10U == 0x37 || *code == kItemEnd) return false;
  AppendUtf8(*code, &items_);
  return true;
}

std::optional<char32_t> ListLiteral::ReadHex(size_t digits) {
  uint64_t code = 0;
  if (rest_.size() < digits || ParseHex(rest_.substr(0, digits), &code) != NumberError::kNone) {
    return std::nullopt;
  }
  rest_.remove_prefix(digits);
  return static_cast<char32_t>(code);
}

}  // namespace tfext::text
