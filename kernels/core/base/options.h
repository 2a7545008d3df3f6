#ifndef KERNELS_CORE_BASE_OPTIONS_H_
#define KERNELS_CORE_BASE_OPTIONS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/base/value.h"

namespace tfext {

// Reads and checks a dict of arguments. A call to one of the readers is the one declaration of an
// option: its name, type and range. The messages are the ones that users see.
//
// A reader always returns a usable value, and Finish() gives the first failure. A name that is
// absent takes `if_absent`, which is how a graph saved before an option existed keeps its meaning.
class Options {
 public:
  using Names = std::vector<std::string_view>;

  struct Range {
    int64_t minimum = 0;
    int64_t maximum = INT64_MAX;
  };

  // `dict` must outlive the options.
  explicit Options(const Value& dict) : dict_(dict) {}

  // The value as it was given. None if it is absent.
  const Value& Get(std::string_view name);

  // Whether the value is given, and is None.
  bool IsNone(std::string_view name) { return Find(name) != nullptr && Get(name).is_none(); }

  bool Flag(std::string_view name, bool if_absent = false);
  // Without `if_absent`, an absent integer is the range's minimum.
  int64_t Integer(std::string_view name, Range range, std::optional<int64_t> if_absent = {});
  std::string Text(std::string_view name);
  // The position of the value among `choices`. Absent is the first.
  size_t Choice(std::string_view name, const Names& choices);
  // A single string counts as a list of one.
  std::vector<std::string> Texts(std::string_view name);
  // Seconds, returned as nanoseconds. None and infinity give INT64_MAX.
  int64_t Timeout(std::string_view name);
  // Calls `read` with each dict of a list.
  void ForEach(std::string_view name, const std::function<void(Options&)>& read);

  // These give nothing for None, and for an absent name.
  std::optional<bool> OptionalFlag(std::string_view name);
  std::optional<int64_t> OptionalInteger(std::string_view name, Range range);
  std::optional<size_t> OptionalChoice(std::string_view name, const Names& choices);

  // The same checks for a part of a value. `what` names it in the message.
  int64_t CheckInteger(std::string_view what, const Value& value, Range range);
  size_t CheckChoice(std::string_view what, const Value& value, const Names& choices);

  // Notes a failure, unless there is one already. Python raises ValueError for Fail() and
  // TypeError for FailType().
  void Check(const Status& status);
  template <typename... Parts>
  void Fail(const Parts&... parts) {
    Check(InvalidArgument(parts...));
  }
  void FailType(std::string_view what, std::string_view expected, const Value& found);

  bool ok() const { return status_.ok(); }
  // The first failure.
  const Status& status() const { return status_; }
  // The same, but a name that nothing has read is a failure too.
  Status Finish();

 private:
  const Value* Find(std::string_view name);

  const Value& dict_;
  std::set<std::string, std::less<>> read_;
  Status status_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_OPTIONS_H_
