// The parts of a flow that exist only when they are asked for.

#ifndef KERNELS_CORE_CAPTURE_FLOWS_FLOW_DETAILS_H_
#define KERNELS_CORE_CAPTURE_FLOWS_FLOW_DETAILS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace tfext::capture {

// A value that takes no memory until it is first changed.
template <typename T>
class OnDemand {
 public:
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    uint8_t exists = self.value_ != nullptr ? 1 : 0;
    archive(exists);
    if (exists != 0) archive(*self);
  }

  const T& operator*() const {
    static const T* const initial = new T();
    return value_ != nullptr ? *value_ : *initial;
  }

  T& operator*() {
    if (value_ == nullptr) value_ = std::make_unique<T>();
    return *value_;
  }

 private:
  std::unique_ptr<T> value_;
};

struct FlowNames {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.server_name, self.alpn, self.ja3, self.ja4, self.dns_name);
  }

  std::string server_name;
  std::string alpn;
  std::string ja3;
  std::string ja4;
  std::string dns_name;
};

// Of each of the first packets.
struct FlowExcerpts {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.headers, self.lengths);
  }

  std::string headers;
  std::vector<int32_t> lengths;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_FLOW_DETAILS_H_
