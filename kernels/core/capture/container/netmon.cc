// The records are read in order, and the table of their offsets behind them only tells their
// number. So a compressed file can be read too, and bytes that are lost or added do not move all
// later ones.

#include "kernels/core/capture/container/netmon.h"

#include <algorithm>
#include <ctime>
#include <iterator>

#include "kernels/core/capture/container/record_chain.h"

namespace tfext::capture {
namespace {

// The header's fields, and the header with the padding that usually follows them.
constexpr size_t kFieldsSize = 72;
constexpr size_t kPaddedSize = 128;
constexpr size_t kHeaderSize = 16;
constexpr int64_t kMillion = 1000000;
// By minor version. A record's trailer has its medium, then a process, then its time in UTC.
constexpr size_t kTrailerSizes[] = {0, 2, 6, 15};
constexpr size_t kUtcAt = 6;
constexpr unsigned kWifiMedium = 6;

int32_t LinkTypeOf(unsigned medium) {
  // Ethernet, Token Ring and FDDI, and further on tunnels, mobile broadband and dial-up.
  constexpr int32_t kLinkTypes[] = {0, 1, 6, 10, 0, 0, 0, 101, 101, 101};
  if (medium < std::size(kLinkTypes) && kLinkTypes[medium] != 0) return kLinkTypes[medium];
  // This range holds pcap's own numbers.
  return medium >> 12U == 0xe ? static_cast<int32_t>(medium & 0xfffU) : ForeignLinkType(medium);
}

struct FileHeader {
  size_t trailer_size;
  unsigned medium;
  int64_t start_microseconds;
  uint64_t end_offset;
  // 0 if the writer did not finish.
  int64_t packets;
};

class Netmon final : public RecordChain {
 public:
  Netmon(io::InputStream* input, const FileHeader& file)
      : RecordChain(input, {kHeaderSize, kMillion, kAlwaysAllowedBytes, /*has_dates=*/false,
                            file.end_offset}),
        file_(file) {}

  const char* name() const override { return "netmon"; }

  Record Parse(const char* header) const override {
    // The offset is signed. Only garbage wraps around.
    const auto time = static_cast<int64_t>(file_.start_microseconds + Load<uint64_t>(header));
    const int64_t rest = time % kMillion;
    const auto length = Load<uint32_t>(header + 12);
    return {time / kMillion - (rest < 0 ? 1 : 0),
            static_cast<uint32_t>(rest < 0 ? rest + kMillion : rest), length,
            Load<uint32_t>(header + 8), kHeaderSize + length + file_.trailer_size};
  }

 private:
  Step Read(Packet* packet, Status* fault) override {
    const bool may_end =
        input_.offset() == file_.end_offset || (file_.packets > 0 && packets_ >= file_.packets);
    Record record;
    const Step step = may_end && !StartsRoutine() ? End() : FindRecord(*this, &record, fault);
    if (step == Step::kEnd && file_.packets > 0 && packets_ != file_.packets) {
      *fault = DataLoss(input_.path(), ": the packets end at byte ", input_.offset(), " after ",
                        packets_, ", not the ", file_.packets, " that the file header states");
      return Step::kFault;
    }
    if (step != Step::kItem) return step;
    const char* const trailer = input_.data() + record.size - file_.trailer_size;
    const unsigned medium = file_.trailer_size > 0 ? Load<uint16_t>(trailer) : file_.medium;
    Deliver(record, LinkTypeOf(medium), packet);
    if (file_.trailer_size > kUtcAt) UseUtc(Load<uint64_t>(trailer + kUtcAt), packet);
    if (medium == kWifiMedium) DropRadioHeader(packet);
    return step;
  }

  // `ticks` is a FILETIME, or 0.
  static void UseUtc(uint64_t ticks, Packet* packet) {
    constexpr uint64_t kTicksPerSecond = 10000000;
    constexpr int64_t kFrom1601To1970 = 11644473600;
    if (ticks == 0) return;
    packet->time = {static_cast<int64_t>(ticks / kTicksPerSecond) - kFrom1601To1970,
                    ticks % kTicksPerSecond, kTicksPerSecond};
  }

  // No LINKTYPE has this header: a version, its length, and measurements.
  static void DropRadioHeader(Packet* packet) {
    Cursor header(packet->data);
    const auto version = header.Read<uint8_t>();
    const auto size = header.Read<uint16_t>();
    if (version != 2 || size < 3 || size > packet->data.size()) return;
    packet->data.remove_prefix(size);
    packet->wire_length -= std::min<uint32_t>(packet->wire_length, size);
    packet->link_type = 105;
  }

  FileHeader file_;
};

// A SYSTEMTIME. It names no zone, and is taken as UTC so that every machine reads the same.
int64_t ReadMicroseconds(Cursor* header) {
  std::tm time{};
  time.tm_year = header->Read<uint16_t>() - 1900;
  time.tm_mon = header->Read<uint16_t>() - 1;
  header->Take(2);  // The day of the week.
  time.tm_mday = header->Read<uint16_t>();
  time.tm_hour = header->Read<uint16_t>();
  time.tm_min = header->Read<uint16_t>();
  time.tm_sec = header->Read<uint16_t>();
  return timegm(&time) * kMillion + int64_t{header->Read<uint16_t>()} * 1000;
}

}  // namespace

// Version 1 has the second, and is recognised so that the error can name it.
bool HasNetmonMagic(std::string_view head) {
  return StartsWith(head, "GMBU") || StartsWith(head, "RTSS");
}

Status OpenNetmon(io::InputStream* input, std::unique_ptr<Container>* container) {
  TFEXT_RETURN_IF_ERROR(EnsureFileHeader(input, kFieldsSize + kHeaderSize));
  Cursor header(input->view().substr(4));
  const auto minor = header.Read<uint8_t>();
  const auto major = header.Read<uint8_t>();
  if (major != 2 || minor >= std::size(kTrailerSizes)) {
    return DataLoss(input->path(), ": the file header at byte 0 has version ", major, ".", minor,
                    ", and only NetMon 2.0 to 2.3 are known");
  }
  FileHeader file{kTrailerSizes[minor], header.Read<uint16_t>(), ReadMicroseconds(&header),
                  UINT64_MAX, 0};
  // The offsets and sizes of what follows the records, of which the first is their table.
  for (int section = 0; section < 6; ++section) {
    const auto offset = header.Read<uint32_t>();
    const auto size = header.Read<uint32_t>();
    if (offset >= kFieldsSize) file.end_offset = std::min<uint64_t>(file.end_offset, offset);
    if (section == 0) file.packets = size / 4;
  }
  header.Take(8);
  const auto wire_length = header.Read<uint32_t>();
  const auto length = header.Read<uint32_t>();
  const bool is_padded =
      length == 0 || length > wire_length || wire_length > RecordChain::kAlwaysAllowedBytes;
  const size_t size = is_padded ? kPaddedSize : kFieldsSize;
  TFEXT_RETURN_IF_ERROR(EnsureFileHeader(input, size));
  input->Consume(size);
  *container = std::make_unique<Netmon>(input, file);
  return {};
}

}  // namespace tfext::capture
