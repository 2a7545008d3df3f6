#ifndef KERNELS_CORE_TEXT_COLUMNS_LIST_LITERAL_H_
#define KERNELS_CORE_TEXT_COLUMNS_LIST_LITERAL_H_

#include <optional>
#include <string>
#include <string_view>

namespace tfext::text {

// Reads a list or a map in brackets, as Python, NumPy, JSON, R and databases print them:
//   [3, 17]   ['a', 'b']   [3 17]   {a,"b c"}   (3,)   c(3, 17)   {'a': 0.5}   [('a', 0.5)]
// Items that are None or null are left out.
class ListLiteral {
 public:
  // Follows each item. An item may hold a comma, but never this.
  static constexpr char kItemEnd = '\x1f';

  enum class Result { kPlain, kList, kShortened };

  // `delimiter` stands between items, as a comma does. `colon` is put between a key and its value.
  ListLiteral(char delimiter, char colon) : delimiter_(delimiter), colon_(colon) {}

  static bool MayStartWith(char c) { return c == '[' || c == '{' || c == '(' || c == 'c'; }

  // kPlain if the cell is no such list, and kShortened if NumPy has put "..." for some items.
  Result Read(std::string_view cell);

  // After kList.
  const std::string& items() const { return items_; }

 private:
  bool Take(std::string_view text);
  void SkipSpaces();
  bool ReadItem();
  bool ReadPair(char closer);
  bool ReadAtom();
  bool ReadQuoted();
  bool ReadEscape();
  std::optional<char32_t> ReadHex(size_t digits);

  char delimiter_;
  char colon_;
  std::string_view rest_;
  std::string items_;
  // Of the last atom.
  bool was_quoted_ = false;
  // Whether an atom so far was neither quoted nor a number.
  bool has_bare_word_ = false;
  bool shortened_ = false;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_COLUMNS_LIST_LITERAL_H_
