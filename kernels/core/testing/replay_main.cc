// Runs a fuzzer on its starting inputs, on the files in the folder TFE_FUZZ_FINDINGS, and on random
// changes of the starting inputs, the same on every run. An argument sets the number of those.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>

#include "kernels/core/base/status.h"
#include "kernels/core/testing/fuzzing.h"

namespace {

void Change(std::mt19937_64& random, std::string* input) {
  const size_t at = random() % (input->size() + 1);
  const uint64_t kind = at == input->size() ? 0 : random() % 8;
  constexpr std::string_view kTelling("\x00\x01\x7f\x80\xff,: .-e09", 13);
  const char telling = kTelling[random() % kTelling.size()];
  if (kind == 0) {
    input->insert(at, 1, telling);
  } else if (kind == 1) {
    input->erase(at, random() % 8);
  } else if (kind == 2) {
    input->insert(at, input->substr(random() % input->size(), random() % 40));
  } else if (kind == 3) {
    input->resize(std::max(at, random() % input->size()));
  } else if (kind < 6) {
    (*input)[at] = telling;
  } else {
    (*input)[at] = static_cast<char>((*input)[at] ^ 1 << random() % 8);
  }
}

void Run(const std::string& input) {
  // A buffer of exactly this size, so that the sanitizer sees a read past its end.
  const std::vector<uint8_t> bytes(input.begin(), input.end());
  LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
}

void RunFindings() {
  const char* const folder = std::getenv("TFE_FUZZ_FINDINGS");
  if (folder == nullptr || !std::filesystem::exists(folder)) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::fprintf(stderr, "replaying %s\n", entry.path().c_str());
    std::ifstream file(entry.path(), std::ios::binary);
    tfext::Require(file.is_open(), "a finding can be read");
    Run({std::istreambuf_iterator<char>(file), {}});
  }
}

}  // namespace

int main(int count, char** arguments) {
  const int64_t rounds = count > 1 ? std::strtoll(arguments[1], nullptr, 10) : 10000;
  const std::vector<std::string> inputs = tfext::StartingInputs();
  std::for_each(inputs.begin(), inputs.end(), Run);
  RunFindings();
  std::mt19937_64 random(rounds);
  for (int64_t round = 0; round < rounds; ++round) {
    std::string input = inputs[random() % inputs.size()];
    for (uint64_t changes = 1 + random() % 3; changes > 0; --changes) Change(random, &input);
    Run(input);
  }
}
