#include "kernels/core/capture/decode/excerpt.h"

#include <algorithm>
#include <string_view>

namespace tfext::capture {
namespace {

// In the order of Excerpt::Start, and of the bits of Mask.
constexpr std::string_view kStarts[] = {"link", "network", "transport", "payload"};
constexpr std::string_view kMasks[] = {
    "mac", "ip", "ports", "checksums", "sequence", "tcp_timestamps", "ip_id", "sni"};

}  // namespace

unsigned ReadMask(Options& options) {
  unsigned mask = 0;
  for (const std::string& name : options.Texts("mask")) {
    mask |= 1U << options.CheckChoice("a mask", name, {std::begin(kMasks), std::end(kMasks)});
  }
  return mask;
}

Excerpt::Excerpt(size_t length, Options& options)
    : length_(length),
      start_(static_cast<Start>(options.Choice("start", {std::begin(kStarts), std::end(kStarts)}))),
      mask_(ReadMask(options)) {}

Excerpt Excerpt::OfHeaders(size_t length) const {
  Excerpt headers = *this;
  headers.length_ = length;
  headers.start_ = Start::kHeaders;
  return headers;
}

Status Excerpt::Configure(size_t length, const std::string& start,
                          const std::vector<std::string>& mask) {
  const Value given =
      Value::Dict{{"start", start}, {"mask", Value::List(mask.begin(), mask.end())}};
  Options options(given);
  *this = Excerpt(length, options);
  return options.Finish();
}

size_t Excerpt::Cut(const Packet& packet, uint8_t* bytes) {
  Headers headers;
  masked_.clear();
  DecodeAndLocate(packet, mask_, &headers, &masked_);
  const int32_t offsets[] = {0, headers.network_offset, headers.transport_offset,
                             headers.payload_offset, headers.network_offset};
  const int32_t offset = offsets[static_cast<int>(start_)];
  const size_t begin = offset == kAbsent ? 0 : offset;
  size_t end = start_ == Start::kLink ? packet.data.size() : headers.network_end;
  if (start_ == Start::kPayload) end = begin + headers.payload_length;
  if (start_ == Start::kHeaders && headers.payload_offset != kAbsent) end = headers.payload_offset;
  end = offset == kAbsent ? 0 : std::min(end, begin + length_);

  std::fill(std::copy_n(packet.data.data() + begin, end - begin, bytes), bytes + length_, 0);
  for (const ByteRange& range : masked_) {
    std::fill(bytes + (std::clamp(range.begin, begin, end) - begin),
              bytes + (std::clamp(range.end, begin, end) - begin), 0);
  }
  return end - begin;
}

}  // namespace tfext::capture
