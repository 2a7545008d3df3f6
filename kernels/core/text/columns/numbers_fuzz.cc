#include <charconv>

#include "kernels/core/base/bytes.h"
#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/columns/number_cells.h"
#include "kernels/core/text/scan/numbers.h"
#include "kernels/core/text/scan/vector_scan.h"

namespace tfext::text {
namespace {

class OneCell {
 public:
  // What follows a cell must not matter.
  explicit OneCell(std::string_view text)
      : padded_(Cat(text, std::string(kTextPadding, "7.-e"[text.size() % 4]))),
        starts_{0, static_cast<uint32_t>(text.size() + 1)} {}

  CellRun run() const { return {padded_.data(), starts_, 2, 1}; }

 private:
  std::string padded_;
  uint32_t starts_[2];
};

template <typename T>
void RequireExact(std::string_view text, T found, const char* property) {
  T exact{};
  const NumberError error = ParseNumber(text, &exact);
  // As bytes, which tells -0 from 0.
  std::string bytes[2];
  Append(found, &bytes[0]);
  Append(exact, &bytes[1]);
  Require(error == NumberError::kNone && bytes[0] == bytes[1], property);
}

template <typename T>
void CheckType(std::string_view text) {
  T value{};
  if (const char* end = ParsePlainNumber(text.begin(), text.end(), &value)) {
    RequireExact(text.substr(0, end - text.begin()), value, "the fast path equals from_chars");
  }
  const OneCell cell(text);
  uint32_t missed = 0;
  T values[1 + kSpareValues] = {};
  for (const Vectors vectors : {BestVectors(kAvx2), BestVectors()}) {
    if (vectors != kNoVectors &&
        ScanCells<T>({cell.run()}, nullptr, values, &missed, vectors) == 0) {
      RequireExact(text, values[0], "the vector code equals from_chars");
    }
  }
  for (const NumberStyle& style : {NumberStyle{}, NumberStyle{',', '.', {"NA"}}, {'.', ' ', {}}}) {
    const Status status = ReadNumberCell<T>(text, style, nullptr, &value);
    Require(status.ok() || !status.message().empty(), "a refusal has a reason");
  }
}

void Check(std::string_view text) {
  CheckType<int32_t>(text);
  CheckType<int64_t>(text);
  CheckType<uint64_t>(text);
  CheckType<float>(text);
  CheckType<double>(text);
  uint64_t ours = 0;
  uint64_t theirs = 0;
  const std::from_chars_result result = std::from_chars(text.begin(), text.end(), theirs, 16);
  const bool is_hex = result.ec == std::errc() && result.ptr == text.end();
  if (is_hex) {
    Require(ParseHex(text, &ours) == NumberError::kNone && ours == theirs, "hex equals from_chars");
  }
  const OneCell cell(text);
  uint32_t missed = 0;
  if (BestVectors() != kNoVectors && ScanHexCells(cell.run(), nullptr, &ours, &missed) == 0) {
    Require(is_hex && ours == theirs, "the vector code for hex equals from_chars");
  }
}

}  // namespace

}  // namespace tfext::text

std::vector<std::string> tfext::StartingInputs() {
  return {"-17.0659957802", "16777217.0",       "9007199254740993", "-2147483648", "-0",
          "1.234.567,5",    "05db9164aBcDeF01", "1.17549435e-38",   "9.5E+21",     "\u22121 234"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfext::text::Check({size == 0 ? "" : reinterpret_cast<const char*>(data), size});
  return 0;
}
