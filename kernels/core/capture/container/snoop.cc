#include "kernels/core/capture/container/snoop.h"

#include <utility>

#include "kernels/core/capture/container/record_chain.h"

namespace tfext::capture {
namespace {

constexpr std::string_view kMagic("snoop\0\0\0", 8);
constexpr size_t kFileHeaderSize = 16;
constexpr size_t kHeaderSize = 24;
// Snoop pads to four bytes. Some analysers keep a few words of their own there.
constexpr size_t kMaxPadding = 256;

int32_t LinkTypeOf(uint32_t datalink) {
  constexpr std::pair<uint32_t, int32_t> kLinkTypes[] = {
      {0, 1},   // IEEE 802.3
      {2, 6},   // Token Ring
      {4, 1},   // Ethernet
      {8, 10},  // FDDI
  };
  for (const auto& [known, link_type] : kLinkTypes) {
    if (datalink == known) return link_type;
  }
  return ForeignLinkType(datalink);
}

class Snoop final : public RecordChain {
 public:
  Snoop(io::InputStream* input, int32_t link_type)
      : RecordChain(input, {kHeaderSize, 1000000}), link_type_(link_type) {}

  const char* name() const override { return "snoop"; }

  Record Parse(const char* header) const override {
    const auto word = [header](size_t at) { return Load<uint32_t>(header + at, true); };
    const size_t least = kHeaderSize + word(4);
    const bool fits = word(8) >= least && word(8) <= least + kMaxPadding;
    return {word(16), word(20), word(4), word(0), fits ? word(8) : 0};
  }

 private:
  Step Read(Packet* packet, Status* fault) override {
    Record record;
    const Step step = FindRecord(*this, &record, fault);
    if (step == Step::kItem) Deliver(record, link_type_, packet);
    return step;
  }

  int32_t link_type_;
};

}  // namespace

bool HasSnoopMagic(std::string_view head) {
  return StartsWith(head, kMagic.substr(0, head.size()));
}

Status OpenSnoop(io::InputStream* input, std::unique_ptr<Container>* container) {
  TFEXT_RETURN_IF_ERROR(EnsureFileHeader(input, kFileHeaderSize));
  Cursor header(input->view().substr(kMagic.size()), /*big_endian=*/true);
  if (const auto version = header.Read<uint32_t>(); version != 2) {
    return DataLoss(input->path(), ": the file header at byte 0 has version ", version,
                    ", and only snoop 2 is known");
  }
  *container = std::make_unique<Snoop>(input, LinkTypeOf(header.Read<uint32_t>()));
  input->Consume(kFileHeaderSize);
  return {};
}

}  // namespace tfext::capture
