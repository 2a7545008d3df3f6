// The input is SRTP packets, each behind a byte of its length.

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/decode/packet_testing.h"
#include "kernels/core/capture/media/srtp.h"
#include "kernels/core/crypto/crypto.h"
#include "kernels/core/testing/fuzzing.h"

// libsrtp has protected these with keys of zeros: counter mode with both tags, and GCM.
std::vector<std::string> tfext::StartingInputs() {
  using capture::Hex;
  return {Hex("1c 8000ffff0000000073737263c3e7fd52aaf48829019953364ef2f57a"
              "1c 800000000000000073737263f8f53afc5a6191337aacba1f02c66ff6"),
          Hex("16 8000ffff0000000073737263c3e7fd52aaf488290199"
              "16 800000000000000073737263f8f53afc5a6191337aac"),
          Hex("22 8000ffff0000000073737263711afdba6a7dfddd32657305f3fe653551994712a410"
              "22 80000000000000007373726375323f6baf6f7e62f785428e63b9b234077c4b4aa0b0")};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  Require(crypto::Require("SRTP").ok(), "libcrypto is installed");
  const SrtpReceiver::Keys keys = {std::string(30, '\0'), std::string(28, '\0')};
  SrtpReceiver receiver;
  for (Cursor rest(std::string_view(reinterpret_cast<const char*>(data), size));
       rest.remaining() > 1;) {
    const size_t length = rest.Read<uint8_t>();
    const std::string_view part = rest.Take(std::min(length, rest.remaining()));
    // A copy of the exact size lets the sanitizer see a read past the end.
    const std::vector<char> copy(part.begin(), part.end());
    const std::string_view bytes(copy.data(), copy.size());
    const auto header = ParseRtp(bytes, /*keep_padding=*/true);
    std::string plain;
    if (header && receiver.Unprotect(bytes, *header, keys, {}, false, &plain)) {
      Require(EndsWith(plain, "speech"), "only what libsrtp has protected passes");
    }
  }
  return 0;
}
