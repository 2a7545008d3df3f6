#include "kernels/core/capture/container/pcap.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

namespace tfext::capture {
namespace {

constexpr size_t kFileHeaderSize = 24;
// Writers often state a snap length that their packets exceed, so it only ever raises this limit.
constexpr uint32_t kAlwaysAllowedBytes = uint32_t{1} << 20U;

struct Dialect {
  bool big_endian;
  uint32_t ticks_per_second;
  size_t header_size;
};

std::optional<Dialect> DialectOf(std::string_view head) {
  for (const bool big_endian : {false, true}) {
    const auto magic = Cursor(head, big_endian).Read<uint32_t>();
    if (magic == 0xa1b2c3d4) return Dialect{big_endian, 1000000, 16};
    if (magic == 0xa1b23c4d) return Dialect{big_endian, 1000000000, 16};
    // Kuznetzov's form adds an interface, a protocol and a packet type to each header.
    if (magic == 0xa1b2cd34) return Dialect{big_endian, 1000000, 24};
  }
  return std::nullopt;
}

class Pcap : public Container {
 public:
  Pcap(io::InputStream* input, const Dialect& dialect, uint16_t minor_version, uint32_t snap_length,
       int32_t link_type)
      : Container(input),
        dialect_(dialect),
        lengths_may_be_swapped_(minor_version < 4),
        max_length_(std::clamp(snap_length, kAlwaysAllowedBytes, kMaxPacketBytes)),
        link_type_(link_type) {}

  const char* name() const override { return "pcap"; }

  io::ItemSizeGuess PacketSizeGuess() const override {
    return [dialect = dialect_](const char* head) -> size_t {
      const auto length = Load<uint32_t>(head + 8, dialect.big_endian);
      const auto wire_length = Load<uint32_t>(head + 12, dialect.big_endian);
      const bool fits = length > 0 && length <= wire_length && wire_length <= kAlwaysAllowedBytes;
      return fits ? dialect.header_size + length : 0;
    };
  }

 private:
  struct Header {
    uint32_t seconds;
    uint32_t fraction;
    uint32_t captured_length;
    uint32_t wire_length;
  };

  Header HeaderAt(size_t at) const {
    const char* const bytes = input_.data() + at;
    const bool big = dialect_.big_endian;
    Header header{Load<uint32_t>(bytes, big), Load<uint32_t>(bytes + 4, big),
                  Load<uint32_t>(bytes + 8, big), Load<uint32_t>(bytes + 12, big)};
    // Before version 2.4 the two lengths came in either order.
    if (lengths_may_be_swapped_ && header.captured_length > header.wire_length) {
      std::swap(header.captured_length, header.wire_length);
    }
    return header;
  }

  Step Read(Packet* packet, Status* fault) override {
    const size_t header_size = dialect_.header_size;
    if (!input_.Ensure(header_size)) return EndOfData(PacketName(), header_size, fault);
    const Header header = HeaderAt(0);
    const size_t size = header_size + header.captured_length;
    if (header.captured_length > max_length_) {
      return Resynchronize(PacketName(),
                           Cat("its captured length is ", header.captured_length,
                               ", and the limit is ", max_length_),
                           fault);
    }
    if (header.captured_length == 0 && StartsWithZeros()) {
      return Resynchronize(PacketName(), "there are only zeros in place of its header", fault);
    }
    if (!input_.Ensure(size)) {
      return Overrun(PacketName(), header.captured_length, input_.available() - header_size, fault);
    }
    if (!IsUsual(header) && !IsFollowedByHeader(size)) {
      return Resynchronize(PacketName(),
                           Cat("its header is implausible (captured length ",
                               header.captured_length, ", wire length ", header.wire_length,
                               ", fraction of a second ", header.fraction, ")"),
                           fault);
    }
    packet->time = {header.seconds, header.fraction, dialect_.ticks_per_second};
    packet->data = {input_.data() + header_size, header.captured_length};
    packet->wire_length = header.wire_length;
    packet->link_type = link_type_;
    packet->interface = 0;
    input_.Consume(size);
    input_.PrefetchAhead(size);
    last_seconds_ = header.seconds;
    ++packets_;
    return Step::kItem;
  }

  size_t FrontPacketEnd() const override {
    if (input_.available() < dialect_.header_size) return dialect_.header_size;
    const uint32_t length = HeaderAt(0).captured_length;
    return length > max_length_ ? 0 : dialect_.header_size + length;
  }

  // A crash can leave a zero-filled stretch, which would read as empty packets from 1970.
  bool StartsWithZeros() {
    const size_t size = 2 * dialect_.header_size;
    return input_.Ensure(size) &&
           input_.view().substr(0, size).find_first_not_of('\0') == std::string_view::npos;
  }

  bool IsUsual(const Header& header) const {
    return header.fraction < dialect_.ticks_per_second &&
           header.captured_length <= header.wire_length;
  }

  // Real writers do produce odd headers. One is believed if its length leads to another header.
  bool IsFollowedByHeader(size_t size) {
    if (!input_.Ensure(size + dialect_.header_size)) return input_.available() == size;
    const Header next = HeaderAt(size);
    return next.captured_length <= max_length_ && IsNear(next.seconds, HeaderAt(0).seconds);
  }

  static bool IsNear(int64_t seconds, int64_t other) {
    constexpr int64_t kYear = int64_t{366} * 24 * 3600;
    return std::abs(seconds - other) <= kYear;
  }

  // The format has no markers or checksums. So we ask for a chain of plausible headers.
  bool StartsIntact() override {
    constexpr int kChain = 3;
    size_t at = 0;
    int64_t seconds = last_seconds_;
    for (int link = 0; link < kChain; ++link) {
      if (!input_.Ensure(at + dialect_.header_size)) {
        return link > 1 || (link == 1 && input_.available() == at);
      }
      const Header header = HeaderAt(at);
      if (!IsUsual(header) || header.captured_length == 0 ||
          header.wire_length > kAlwaysAllowedBytes ||
          (seconds != kNoTime && !IsNear(header.seconds, seconds))) {
        return false;
      }
      seconds = header.seconds;
      at += dialect_.header_size + header.captured_length;
    }
    return true;
  }

  void SaveFormat(std::string* state) const override { Append(last_seconds_, state); }
  void RestoreFormat(Cursor* state) override { last_seconds_ = state->Read<int64_t>(); }

  static constexpr int64_t kNoTime = -1;

  Dialect dialect_;
  bool lengths_may_be_swapped_;
  uint32_t max_length_;
  int32_t link_type_;
  int64_t last_seconds_ = kNoTime;
};

}  // namespace

bool HasPcapMagic(std::string_view head) { return DialectOf(head).has_value(); }

Status OpenPcap(io::InputStream* input, std::unique_ptr<Container>* container) {
  const bool whole = input->Ensure(kFileHeaderSize);
  if (!whole && !input->status().ok()) return input->Failure("the file header");
  const std::optional<Dialect> dialect = DialectOf(input->view());
  if (!whole || !dialect) {
    return DataLoss(input->path(), ": the file header at byte 0 is cut short: it needs ",
                    kFileHeaderSize, " bytes, ", input->available(), " left");
  }
  Cursor header(input->view().substr(4), dialect->big_endian);
  const auto major = header.Read<uint16_t>();
  const auto minor = header.Read<uint16_t>();
  header.Take(8);
  const auto snap_length = header.Read<uint32_t>();
  // The upper half describes the frame check sequence.
  const auto link_type = static_cast<int32_t>(header.Read<uint32_t>() & 0xffffU);
  if (major != 2) {
    return DataLoss(input->path(), ": the file header at byte 0 has version ", major, ".", minor,
                    ", and only pcap 2.x is known");
  }
  input->Consume(kFileHeaderSize);
  *container = std::make_unique<Pcap>(input, *dialect, minor, snap_length, link_type);
  return {};
}

}  // namespace tfext::capture
