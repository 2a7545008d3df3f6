#include "kernels/core/capture/container/capture_testing.h"
#include "kernels/core/testing/fuzzing.h"

std::vector<std::string> tfext::StartingInputs() {
  using namespace capture;
  const std::vector<std::string> packets = {"a packet", "", "another, longer one", "4", "last"};
  return {NetmonOf(packets), NetmonOf(packets, 1, "\1\xe0"),
          NetmonOf({std::string("\2\4\0-frame", 9)}, 3, std::string("\6\0pid.filetimez", 15))};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string content(data, data + size);
  tfext::Require(tfext::capture::ReadCapture(content) ==
                     tfext::capture::ReadCapture(content, /*resumes=*/true),
                 "resuming changes nothing");
  return 0;
}
