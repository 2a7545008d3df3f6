// What each *_fuzz.cc defines. libFuzzer can drive it, and replay_main.cc does so as a test.

#ifndef KERNELS_CORE_TESTING_FUZZING_H_
#define KERNELS_CORE_TESTING_FUZZING_H_

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace tfext {

// Valid inputs to start from.
std::vector<std::string> StartingInputs();

inline void Require(bool holds, const std::string& property) {
  if (holds) return;
  std::fprintf(stderr, "violated: %s\n", property.c_str());
  std::abort();
}

}  // namespace tfext

#endif  // KERNELS_CORE_TESTING_FUZZING_H_
