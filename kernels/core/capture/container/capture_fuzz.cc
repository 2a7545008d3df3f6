#include "kernels/core/capture/container/capture_testing.h"
#include "kernels/core/testing/fuzzing.h"

std::vector<std::string> tfext::StartingInputs() {
  using namespace capture;
  const std::vector<std::string> packets = {"a packet", "", "another, longer one", "last"};
  const std::string others = BlockOf(3, Words({3}) + "abc") + BlockOf(2, Words({0, 0, 0, 1, 1, 0}));
  return {PcapOf(packets), PcapngOf(packets) + others + PcapngOf({"x"}), Zlib(PcapOf(packets)),
          Zstd(PcapngOf(packets))};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string content(data, data + size);
  tfext::Require(tfext::capture::ReadCapture(content) ==
                     tfext::capture::ReadCapture(content, /*resumes=*/true),
                 "resuming changes nothing");
  return 0;
}
