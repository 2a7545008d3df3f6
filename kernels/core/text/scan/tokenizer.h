#ifndef KERNELS_CORE_TEXT_SCAN_TOKENIZER_H_
#define KERNELS_CORE_TEXT_SCAN_TOKENIZER_H_

#include <string>
#include <string_view>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/status.h"
#include "kernels/core/text/scan/numbers.h"

namespace tfext::text {

// Refuses a delimiter that could be part of a number, or of a key:value pair.
Status CheckDelimiter(std::string_view delimiter, bool has_keys);

// Without the spaces and tabs around it.
inline std::string_view Unpadded(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

// Reads the numbers of one row, which must outlive it. A token is what stands between two
// delimiters: a number, or a key, a colon and a number.
//
//   for (Tokenizer tokens(row, ',', "field_delim"); tokens.NextToken();) {
//     if (!tokens.ReadKey(&id) || !tokens.ReadLast(&value)) return tokens.status();
//   }
class Tokenizer {
 public:
  // Messages call the delimiter by `argument`, unless that is null.
  Tokenizer(std::string_view row, char delimiter, const char* argument)
      : row_(row.data()),
        at_(row_),
        end_(row_ + row.size()),
        token_(at_),
        argument_(argument),
        delimiter_(delimiter) {
    // A line reader leaves a file's byte-order mark on its first row.
    if (StartsWith(row, "\xef\xbb\xbf")) at_ += 3;
    while (end_ != at_ && (end_[-1] == '\n' || end_[-1] == '\r')) --end_;
  }

  // Moves to the next token. False at the end of the row, also after a last delimiter.
  bool NextToken() {
    while (at_ != end_ && IsBlank(*at_)) ++at_;
    token_ = at_;
    return at_ != end_;
  }

  // Reads a number and the colon after it.
  template <typename T>
  bool ReadKey(T* key) {
    const char* const stop = ParsePlainNumber(at_, end_, key);
    if (stop == nullptr || stop == end_ || *stop != ':') return ReadInGeneral(true, key);
    at_ = stop + 1;
    return true;
  }

  // Reads the number that ends the token, and the delimiter after it.
  template <typename T>
  bool ReadLast(T* value) {
    const char* const stop = ParsePlainNumber(at_, end_, value);
    if (stop == nullptr || (stop != end_ && *stop != delimiter_)) {
      return ReadInGeneral(false, value);
    }
    at_ = stop + (stop != end_);
    return true;
  }

  // Reads the whole token as text, and the delimiter after it.
  std::string_view ReadText();

  // What has not been read.
  std::string_view rest() const { return {at_, static_cast<size_t>(end_ - at_)}; }
  // Goes back to where rest() was `earlier`.
  void Rewind(std::string_view earlier) { at_ = earlier.data(); }

  // The whole of the current token.
  std::string_view token() const;

  // Why a read returned false.
  const Status& status() const { return status_; }

  // An error about the current token: its byte, its text and `problem`.
  Status Reject(const std::string& problem) const;
  // The same, with a guess at why `part` of the token is malformed.
  Status RejectPart(std::string_view part, const std::string& problem) const;

 private:
  bool IsBlank(char c) const { return c == ' ' || (c == '\t' && delimiter_ != '\t'); }
  // With a space as delimiter, any run of blanks is one.
  bool IsDelimiter(char c) const { return c == delimiter_ || (delimiter_ == ' ' && c == '\t'); }
  const char* TokenEnd(const char* from) const;

  // Cuts out the key or the last number. False if it is missing.
  bool TakePart(bool is_key, std::string_view* part);

  template <typename T>
  [[gnu::noinline]] bool ReadInGeneral(bool is_key, T* value) {
    std::string_view part;
    if (!TakePart(is_key, &part)) return false;
    const NumberError error = ParseNumber(part, value);
    if (error == NumberError::kNone) return true;
    status_ = RejectPart(part, NumberProblem<T>(part, error));
    return false;
  }

  const char* row_;
  const char* at_;
  const char* end_;
  const char* token_;
  const char* argument_;
  char delimiter_;
  Status status_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_TOKENIZER_H_
