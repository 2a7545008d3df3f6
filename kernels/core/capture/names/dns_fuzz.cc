#include "kernels/core/capture/names/dns.h"
#include "kernels/core/capture/names/names_testing.h"
#include "kernels/core/testing/fuzzing.h"

std::vector<std::string> tfext::StartingInputs() {
  return {capture::QuestionFor("example"), capture::Sized(capture::QuestionFor("example"))};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  const std::vector<char> bytes(data, data + size);
  std::string name;
  Require(ReadDnsQuestion({bytes.data(), size}, &name) || name.empty(), "a fault gives no name");
  Require(name.size() <= 253, "a name is no longer than DNS allows");
  name.clear();
  Require(ReadDnsStream({bytes.data(), size}, &name) == Message::kWhole || name.empty(),
          "only a whole message gives a name");
  return 0;
}
