#include "kernels/core/capture/container/pcap.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "kernels/core/capture/container/record_chain.h"

namespace tfext::capture {
namespace {

constexpr size_t kFileHeaderSize = 24;

struct Dialect {
  RecordChain::Record Parse(const char* header) const {
    const auto word = [&](size_t at) { return Load<uint32_t>(header + at, big_endian); };
    uint32_t length = word(8);
    uint32_t wire_length = word(12);
    if (lengths_may_be_swapped && length > wire_length) std::swap(length, wire_length);
    return {word(0), word(4), length, wire_length, header_size + length};
  }

  bool big_endian;
  uint32_t ticks_per_second;
  size_t header_size;
  // Before version 2.4 the two lengths came in either order.
  bool lengths_may_be_swapped = false;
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

class Pcap final : public RecordChain {
 public:
  Pcap(io::InputStream* input, const Dialect& dialect, uint32_t snap_length, int32_t link_type)
      : RecordChain(input, {dialect.header_size, dialect.ticks_per_second,
                            std::clamp(snap_length, kAlwaysAllowedBytes, kMaxPacketBytes)}),
        dialect_(dialect),
        link_type_(link_type) {}

  const char* name() const override { return "pcap"; }

  io::ChunkStudy NewStudy(const NewDigests& new_digests) override {
    const auto parse = [dialect = dialect_](const char* header) { return dialect.Parse(header); };
    return StudyOfRoutine(parse, link_type_, new_digests);
  }

  Record Parse(const char* header) const override { return dialect_.Parse(header); }

 private:
  Step Read(Packet* packet, Status* fault) override {
    Record record;
    const Step step = FindRecord(*this, &record, fault);
    if (step == Step::kItem) Deliver(record, link_type_, packet);
    return step;
  }

  Dialect dialect_;
  int32_t link_type_;
};

}  // namespace

bool HasPcapMagic(std::string_view head) { return DialectOf(head).has_value(); }

Status OpenPcap(io::InputStream* input, std::unique_ptr<Container>* container) {
  TFEXT_RETURN_IF_ERROR(EnsureFileHeader(input, kFileHeaderSize));
  std::optional<Dialect> dialect = DialectOf(input->view());
  if (!dialect) return DataLoss(input->path(), ": not a pcap file");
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
  dialect->lengths_may_be_swapped = minor < 4;
  *container = std::make_unique<Pcap>(input, *dialect, snap_length, link_type);
  return {};
}

}  // namespace tfext::capture
