#include "kernels/core/capture/decode/address_text.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "kernels/core/batch/row_writer.h"

namespace tfext::capture {

// inet_ntop() would write "::1.2.3.4" for ::102:304, and differs between C libraries.
std::string IpText(const IpAddress& address) {
  std::array<unsigned, 8> groups{};
  for (size_t i = 0; i < 8; ++i) groups[i] = address[2 * i] * 256U + address[2 * i + 1];
  // The first of the longest runs of zeros, if it has at least two.
  size_t gap = groups.size();
  size_t gap_size = 1;
  for (size_t i = 0, run = 0; i < 8; ++i) {
    run = groups[i] == 0 ? run + 1 : 0;
    if (run <= gap_size) continue;
    gap = i + 1 - run;
    gap_size = run;
  }
  if (gap == 0 && gap_size == 5 && groups[5] == 0xffff) {
    return Cat(address[12], ".", address[13], ".", address[14], ".", address[15]);
  }
  std::string text;
  for (size_t i = 0; i < 8; ++i) {
    if (i == gap) {
      text += "::";
      i += gap_size - 1;
      continue;
    }
    if (!text.empty() && text.back() != ':') text += ':';
    char digits[4];
    text.append(digits, std::to_chars(digits, std::end(digits), groups[i], 16).ptr);
  }
  return text;
}

Status EmitIpTexts(const uint8_t* addresses, batch::Shape shape, batch::BatchSink* sink) {
  IpAddress address;
  if (shape.empty() || shape.back() != sizeof address) {
    return InvalidArgument("addresses must have 16 bytes in their last dimension");
  }
  shape.pop_back();
  batch::RowWriter writer(shape, sink);
  std::vector<std::string> texts(writer.rows());
  return writer.AddStrings([&](size_t row) -> std::string_view {
    std::copy_n(addresses + row * sizeof address, sizeof address, address.begin());
    return texts[row] = IpText(address);
  });
}

}  // namespace tfext::capture
