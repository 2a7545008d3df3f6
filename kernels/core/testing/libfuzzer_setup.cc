// Puts a fuzzer's starting inputs into the folder TFE_FUZZ_CORPUS before libFuzzer reads it.

#include <fstream>

#include "kernels/core/testing/fuzzing.h"

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const char* const corpus = std::getenv("TFE_FUZZ_CORPUS");
  if (corpus == nullptr) return 0;
  int number = 0;
  for (const std::string& input : tfext::StartingInputs()) {
    std::ofstream file(corpus + ("/start-" + std::to_string(number++)), std::ios::binary);
    tfext::Require(static_cast<bool>(file << input), "the corpus folder is writable");
  }
  return 0;
}
