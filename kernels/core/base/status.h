#ifndef KERNELS_CORE_BASE_STATUS_H_
#define KERNELS_CORE_BASE_STATUS_H_

#include <exception>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tfext {

// The values are TensorFlow's error codes, so a cast converts in either direction.
enum class Code {
  kOk = 0,
  kCancelled = 1,
  kUnknown = 2,
  kInvalidArgument = 3,
  kNotFound = 5,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kDataLoss = 15,
  // An argument has the wrong type. TensorFlow lacks this code, and gets kInvalidArgument.
  kWrongType = 100,
};

// Joins strings and integers.
template <typename... Parts>
std::string Cat(const Parts&... parts) {
  std::string text;
  const auto append = [&text](const auto& part) {
    if constexpr (std::is_integral_v<std::decay_t<decltype(part)>>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

// Quotes untrusted bytes for a message: short, and valid UTF-8 whatever they hold.
std::string Quoted(std::string_view bytes, size_t limit = 80);

class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Code code, std::string message, int error_number = 0)
      : code_(code), error_number_(error_number), message_(std::move(message)) {}

  bool ok() const { return code_ == Code::kOk; }
  Code code() const { return code_; }
  const std::string& message() const { return message_; }
  // The errno of a failed system call, else 0.
  int error_number() const { return error_number_; }

  // The same failure with its place put in front.
  template <typename... Parts>
  Status Within(const Parts&... place) const {
    return ok() ? Status() : Status(code_, Cat(place..., message_), error_number_);
  }

 private:
  Code code_ = Code::kOk;
  int error_number_ = 0;
  std::string message_;
};

// The file is damaged or cut.
template <typename... Parts>
[[gnu::cold, gnu::noinline]] Status DataLoss(const Parts&... parts) {
  return {Code::kDataLoss, Cat(parts...)};
}

// The bytes arrived intact, but are not what was asked for.
template <typename... Parts>
[[gnu::cold, gnu::noinline]] Status InvalidArgument(const Parts&... parts) {
  return {Code::kInvalidArgument, Cat(parts...)};
}

template <typename... Parts>
[[gnu::cold, gnu::noinline]] Status FailedPrecondition(const Parts&... parts) {
  return {Code::kFailedPrecondition, Cat(parts...)};
}

// Describes the current errno.
Status SystemError(std::string_view path);

// Describes the exception that is being handled.
Status CurrentException();

// Runs `work`, which returns a Status, and turns an exception into a failure.
template <typename Work>
Status WithoutThrowing(const Work& work) try {
  return work();
} catch (const std::exception&) {
  return CurrentException();
}

// What a reader found. After kFault it has moved past the fault and can be asked again.
enum class Step { kItem, kEnd, kFault };

}  // namespace tfext

#define TFEXT_RETURN_IF_ERROR(expression)        \
  do {                                           \
    ::tfext::Status tfext_status = (expression); \
    if (!tfext_status.ok()) return tfext_status; \
  } while (false)

#endif  // KERNELS_CORE_BASE_STATUS_H_
