#include "kernels/core/text/scan/tokenizer.h"

#include <algorithm>

namespace tfext::text {
namespace {

std::string_view Trimmed(const char* begin, const char* end) {
  return Unpadded({begin, static_cast<size_t>(end - begin)});
}

}  // namespace

Status CheckDelimiter(std::string_view delimiter, bool has_keys) {
  constexpr std::string_view kInNumbers = "0123456789+-.eE";
  if (delimiter.size() == 1 && delimiter[0] != '\0' && !(has_keys && delimiter[0] == ':') &&
      kInNumbers.find(delimiter[0]) == std::string_view::npos) {
    return {};
  }
  return InvalidArgument("field_delim is ", Quoted(delimiter),
                         ", but must be one byte other than a digit, +, -, e, E, ., NUL",
                         has_keys ? " or :" : "");
}

const char* Tokenizer::TokenEnd(const char* from) const {
  return std::find_if(from, end_, [this](char c) { return IsDelimiter(c); });
}

std::string_view Tokenizer::ReadText() {
  const char* const stop = TokenEnd(at_);
  const std::string_view text = Trimmed(at_, stop);
  at_ = stop + (stop != end_);
  return text;
}

bool Tokenizer::TakePart(bool is_key, std::string_view* part) {
  const char* const token_end = TokenEnd(at_);
  const char* const stop = is_key ? std::find(at_, token_end, ':') : token_end;
  *part = Trimmed(at_, stop);
  const char* const hint = delimiter_ == ' ' ? " (a space beside a colon is a delimiter)" : "";
  if (token_ == token_end) {
    status_ = Reject("it is empty");
  } else if (is_key && stop == token_end) {
    status_ = Reject(Cat("it is not id:value", hint));
  } else if (part->empty()) {
    status_ = Reject(Cat(is_key ? "it has no id" : "it has no value", hint));
  } else {
    at_ = stop + (stop != end_);
    return true;
  }
  return false;
}

std::string_view Tokenizer::token() const { return Trimmed(token_, TokenEnd(token_)); }

Status Tokenizer::Reject(const std::string& problem) const {
  return InvalidArgument("byte ", token_ - row_, ", token ", Quoted(token()), ": ", problem);
}

Status Tokenizer::RejectPart(std::string_view part, const std::string& problem) const {
  std::string hint;
  if (part.find('\0') != std::string_view::npos) {
    hint = " (UTF-16 text must be converted to UTF-8)";
  } else if (argument_ != nullptr && part.find_first_of(",;|\t ") != std::string_view::npos) {
    hint = Cat(" (", argument_, " is ", Quoted({&delimiter_, 1}), ")");
  }
  return Reject(problem + hint);
}

}  // namespace tfext::text
