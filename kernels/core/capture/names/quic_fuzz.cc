#include "kernels/core/capture/names/client_hello.h"
#include "kernels/core/capture/names/names_testing.h"
#include "kernels/core/testing/fuzzing.h"

// An input is read both as a datagram and as frames, since no mutation gets past the tag.
std::vector<std::string> tfext::StartingInputs() {
  using namespace capture;
  const std::string hello = HelloFor("a.example");
  const std::string frames = CryptoFrame(20, hello.substr(20)) +
                             Hex("01 00 03 0000 01 000000 000000") +
                             CryptoFrame(0, hello.substr(0, 30));
  return {frames, InitialOf(frames)};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  const std::vector<char> bytes(data, data + size);
  std::string id;
  Pieces opened;
  ReadQuicDatagram({bytes.data(), size}, &id, &opened);
  Pieces plain;
  ReadQuicFrames({bytes.data(), size}, &plain);
  ClientHello hello;
  ReadHello(plain.From(0), &hello);
  if (size < 3 || size > 16000) return 0;
  opened = {};
  ReadQuicDatagram(InitialOf({bytes.data(), size}), &id, &opened);
  Require(opened.From(0) == plain.From(0), "protection changes nothing");
  return 0;
}
