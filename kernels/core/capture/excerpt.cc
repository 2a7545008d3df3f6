#include "kernels/core/capture/excerpt.h"

#include <algorithm>
#include <string_view>

namespace tfext {
namespace {

// In the order of Excerpt::Start, and of the bits of Mask.
constexpr std::string_view kStarts[] = {"link", "network", "transport", "payload"};
constexpr std::string_view kMasks[] = {"mac", "ip", "ports", "checksums", "sequence"};

template <size_t kCount>
Status Find(const std::string_view (&names)[kCount], const std::string& name, size_t* index) {
  *index = std::find(names, names + kCount, name) - names;
  return *index < kCount ? Status() : InvalidArgument("no start or mask is called ", Quoted(name));
}

}  // namespace

Status Excerpt::Configure(size_t length, const std::string& start,
                          const std::vector<std::string>& mask) {
  length_ = length;
  size_t index = 0;
  TFEXT_RETURN_IF_ERROR(Find(kStarts, start, &index));
  start_ = static_cast<Start>(index);
  for (const std::string& name : mask) {
    TFEXT_RETURN_IF_ERROR(Find(kMasks, name, &index));
    mask_ |= 1U << index;
  }
  return {};
}

size_t Excerpt::Cut(const Packet& packet, uint8_t* bytes) {
  Headers headers;
  masked_.clear();
  DecodeAndLocate(packet, mask_, &headers, &masked_);
  const int32_t offsets[] = {0, headers.network_offset, headers.transport_offset,
                             headers.payload_offset};
  const int32_t offset = offsets[static_cast<int>(start_)];
  const size_t begin = offset == kAbsent ? 0 : offset;
  size_t end = start_ == Start::kLink ? packet.data.size() : headers.network_end;
  if (start_ == Start::kPayload) end = begin + headers.payload_length;
  end = offset == kAbsent ? 0 : std::min(end, begin + length_);

  std::fill(std::copy_n(packet.data.data() + begin, end - begin, bytes), bytes + length_, 0);
  for (const ByteRange& range : masked_) {
    std::fill(bytes + (std::clamp(range.begin, begin, end) - begin),
              bytes + (std::clamp(range.end, begin, end) - begin), 0);
  }
  return end - begin;
}

}  // namespace tfext
