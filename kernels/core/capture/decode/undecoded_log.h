#ifndef KERNELS_CORE_CAPTURE_DECODE_UNDECODED_LOG_H_
#define KERNELS_CORE_CAPTURE_DECODE_UNDECODED_LOG_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "kernels/core/base/reporter.h"
#include "kernels/core/capture/decode/headers.h"

namespace tfext::capture {

// Counts the packets in which the decoder reached no IP header, by what was in the way. It warns
// once of each kind that could hide traffic, which ARP and the like cannot.
class UndecodedLog {
 public:
  // Garbage could name every EtherType. Those after so many are counted together.
  static constexpr size_t kMaxKinds = 64;

  // Without a reporter, nothing is counted.
  explicit UndecodedLog(Reporter* reporter = nullptr) : reporter_(reporter) {}

  void Note(const Headers& headers) {
    if (!headers.is_ip() && reporter_ != nullptr) Count(headers);
  }

  struct Kind {
    std::string name;
    bool warns;
  };

 private:
  void Count(const Headers& headers);

  Reporter* reporter_;
  std::map<std::pair<Obstacle, int32_t>, Kind> kinds_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_DECODE_UNDECODED_LOG_H_
