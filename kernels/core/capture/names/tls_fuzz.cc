#include "kernels/core/capture/names/client_hello.h"
#include "kernels/core/capture/names/names_testing.h"
#include "kernels/core/testing/fuzzing.h"

std::vector<std::string> tfext::StartingInputs() {
  using namespace capture;
  const std::string hello = HelloFor("a.example");
  return {RecordOf(hello), RecordOf(hello.substr(0, 3)) + RecordOf(hello.substr(3))};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  const std::vector<char> bytes(data, data + size);
  ClientHello hello;
  if (ReadHelloRecords({bytes.data(), size}, &hello) != Message::kWhole) return 0;
  Require(Ja3(hello).size() == 32 && Ja4(hello, 't').size() == 36, "fingerprints have one size");
  Require(ReadHelloRecords({bytes.data(), size / 2}, &hello) != Message::kMalformed,
          "the start of a good hello is not malformed");
  return 0;
}
