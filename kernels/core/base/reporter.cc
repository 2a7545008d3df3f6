#include "kernels/core/base/reporter.h"

namespace tfext {

void Reporter::Warn(const std::string& message) {
  if (echo_ != nullptr) std::fprintf(echo_, "tensorflow-ext: %s\n", message.c_str());
  const std::lock_guard lock(mutex_);
  if (messages_.size() < kMaxMessages) messages_.push_back(message);
}

void Reporter::WarnOnce(const std::string& topic, const std::string& message) {
  {
    const std::lock_guard lock(mutex_);
    if (!topics_.insert(topic).second) return;
  }
  Warn(message);
}

void Reporter::CountSkipped() {
  const std::lock_guard lock(mutex_);
  ++skipped_;
}

bool Reporter::CountUndecoded(const std::string& what, int64_t count) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = undecoded_.try_emplace(what, 0);
  entry->second += count;
  return is_new;
}

bool Reporter::empty() const {
  const std::lock_guard lock(mutex_);
  return skipped_ == 0 && messages_.empty() && undecoded_.empty();
}

std::vector<std::string> Reporter::messages() const {
  const std::lock_guard lock(mutex_);
  return messages_;
}

Value Reporter::Summary() const {
  const std::lock_guard lock(mutex_);
  return Value::Dict{{"skipped", skipped_},
                     {"messages", Value::List(messages_.begin(), messages_.end())},
                     {"undecoded", Value::Dict(undecoded_.begin(), undecoded_.end())}};
}

}  // namespace tfext
