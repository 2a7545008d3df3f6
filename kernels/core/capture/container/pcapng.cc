#include "kernels/core/capture/container/pcapng.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "kernels/core/capture/container/pcapng_blocks.h"

namespace tfext::capture {
namespace pcapng {
namespace {

// The link type of a last entry which says that an unknown number of descriptions are lost. Later
// ones then have no number.
constexpr int32_t kCountIsLost = -1;

class Pcapng final : public Container {
 public:
  using Container::Container;

  const char* name() const override { return "pcapng"; }

  io::ChunkStudy NewStudy(const NewDigests& new_digests) override {
    is_studied_section_ = true;
    const auto peek = [big = big_endian_, interfaces = interfaces_](std::string_view bytes,
                                                                    Packet* packet) -> size_t {
      const std::optional<Frame> frame =
          bytes.size() < kFrameSize ? std::nullopt : FrameAt(bytes.data(), big);
      if (!frame || !HoldsPacket(frame->type) || !frame->HasValidLength() ||
          frame->length > bytes.size() ||
          Load<uint32_t>(bytes.data() + frame->length - 4, big) != frame->length) {
        return 0;
      }
      Cursor body(bytes.substr(8, frame->length - kFrameSize), big);
      return ReadPacket(interfaces, frame->type, &body, packet).ok() ? frame->length : 0;
    };
    return StudyWith(peek, new_digests);
  }

 private:
  std::optional<Frame> FrontFrame() const { return FrameAt(input_.data(), big_endian_); }

  // Offsets count from the front of the stream.
  uint32_t TrailingLength(size_t at, const Frame& frame) const {
    return Load<uint32_t>(input_.data() + at + frame.length - 4, frame.big_endian);
  }

  bool IsIntact(size_t at, const Frame& frame) {
    return frame.HasValidLength() && input_.Ensure(at + frame.length) &&
           TrailingLength(at, frame) == frame.length;
  }

  std::string BlockName(uint32_t type) const {
    if (HoldsPacket(type)) return PacketName();
    if (type == kSectionBlock) return "the section header";
    return type == kInterfaceBlock ? "the interface description" : Cat("the block of type ", type);
  }

  Step Read(Packet* packet, Status* fault) override {
    while (true) {
      if (!input_.Ensure(kFrameSize)) {
        return EndOfData(Cat("the block after packet ", packets_), kFrameSize, fault);
      }
      const std::optional<Frame> frame = FrontFrame();
      // Before any check: when this is damaged, later packets must not take the old interfaces.
      if (!frame || frame->type == kSectionBlock) {
        interfaces_.clear();
        is_studied_section_ = false;
      }
      if (!frame || !IsIntact(0, *frame)) return PassDamage(frame, fault);
      big_endian_ = frame->big_endian;

      Cursor body({input_.data() + 8, frame->length - kFrameSize}, big_endian_);
      const Status status = ReadBody(frame->type, &body, packet);
      if (!status.ok()) {
        *fault = status.Within(input_.path(), ": ", BlockName(frame->type), " at byte ",
                               input_.offset(), " is damaged: ");
      }
      input_.Consume(frame->length);
      input_.PrefetchAhead(frame->length);
      if (HoldsPacket(frame->type)) ++packets_;
      if (!status.ok()) return Step::kFault;
      if (HoldsPacket(frame->type)) return Step::kItem;
    }
  }

  // Within a section, interfaces are only ever added.
  bool AcceptPeeked(size_t /*last*/) override { return is_studied_section_; }

  // Finds the next intact block, and keeps the numbers of the interfaces right.
  Step PassDamage(const std::optional<Frame>& frame, Status* fault) {
    const uint64_t start = input_.offset();
    const uint32_t type = frame ? frame->type : kSectionBlock;
    const std::string name = BlockName(type);
    search_ = {start + (frame ? DamagedPacketSize(*frame) : 0), 0};
    if (!frame) {
      // The length shows the order too, since it is a small number.
      const char* const length = input_.data() + 4;
      big_endian_ = Load<uint32_t>(length, true) < Load<uint32_t>(length, false);
      Resynchronize(name, "its byte-order mark is wrong", fault);
    } else if (!frame->HasValidLength()) {
      const std::string limit =
          frame->length > kMaxPacketBytes ? Cat(", and the limit is ", kMaxPacketBytes) : "";
      Resynchronize(name, Cat("its length is ", frame->length, limit), fault);
    } else if (input_.available() < frame->length) {
      Overrun(name, frame->length, input_.available(), fault);
    } else {
      Resynchronize(name,
                    Cat("its length is ", frame->length, " at the front and ",
                        TrailingLength(0, *frame), " at the back"),
                    fault);
    }
    if (HoldsPacket(type) || !input_.Ensure(kFrameSize)) return Step::kFault;

    const uint64_t lost = input_.offset() - start;
    const std::optional<Frame> next = FrontFrame();
    const bool among_descriptions = next && next->type == kInterfaceBlock;
    const uint32_t last_length =
        big_endian_ ? __builtin_bswap32(search_.last_bytes) : search_.last_bytes;
    const Frame last{type, last_length, big_endian_};
    const bool was_one_block = last_length == lost || (frame && last_length == frame->length) ||
                               (frame && frame->length == lost);
    if (type == kInterfaceBlock || (type != kSectionBlock && was_one_block && among_descriptions)) {
      AddInterface({});
    }
    // Another block ended in what was lost, or was wiped out there.
    const bool took_more =
        !was_one_block && lost > 2 * kFrameSize && (last_length == 0 || last.HasValidLength());
    if (among_descriptions && took_more) AddInterface({0, 0, 0, kCountIsLost});
    return Step::kFault;
  }

  // How far a damaged packet's block surely reaches, by the smaller of its two lengths.
  size_t DamagedPacketSize(const Frame& frame) {
    constexpr size_t kLengthAt = 20;
    constexpr size_t kMaxSize = size_t{64} << 10U;
    if (!HoldsPacket(frame.type) || !input_.Ensure(kLengthAt + 4)) return 0;
    const size_t by_frame = frame.HasValidLength() ? frame.length : kMaxSize;
    const size_t by_packet = kLengthAt + 8 + Load<uint32_t>(input_.data() + kLengthAt, big_endian_);
    return std::min({by_frame, frame.type == kSimplePacketBlock ? kMaxSize : by_packet, kMaxSize});
  }

  void AddInterface(const Interface& interface) {
    if (interfaces_.empty() || interfaces_.back().link_type != kCountIsLost) {
      interfaces_.push_back(interface);
    }
  }

  // Whether a body is that of an enhanced packet block, which no other block's is by chance.
  bool LooksLikePacket(Cursor body) const {
    const auto number = body.Read<uint32_t>();
    body.Take(8);
    const auto length = body.Read<uint32_t>();
    const auto wire_length = body.Read<uint32_t>();
    return number < interfaces_.size() && length > 0 && length <= body.remaining() &&
           (length == wire_length || length == interfaces_[number].snap_length);
  }

  size_t FrontPacketEnd() const override {
    // Other blocks must not pile up in the window for ever.
    constexpr size_t kMaxPassedBytes = size_t{1} << 20U;
    bool big = big_endian_;
    for (size_t at = 0; at < kMaxPassedBytes;) {
      if (input_.available() < at + kFrameSize) return at + kFrameSize;
      const std::optional<Frame> frame = FrameAt(input_.data() + at, big);
      if (!frame || !frame->HasValidLength()) break;
      at += frame->length;
      if (HoldsPacket(frame->type)) return at;
      big = frame->big_endian;
    }
    return 0;
  }

  Status ReadBody(uint32_t type, Cursor* body, Packet* packet) {
    if (HoldsPacket(type)) return ReadPacket(interfaces_, type, body, packet);
    if (LooksLikePacket(*body)) return DataLoss("it holds a packet, which its type denies");
    if (type == kInterfaceBlock || (type == 0 && packets_ == 0)) {
      Interface interface;
      Status status = type == 0 ? DataLoss("that type is reserved")
                                : ReadInterface(body, big_endian_, &interface);
      AddInterface(interface);
      return status;
    }
    if (type == 0) return DataLoss("that type is reserved");
    if (type != kSectionBlock) return {};
    body->Take(4);
    const auto major = body->Read<uint16_t>();
    if (major == 1) return {};
    return DataLoss("its version is ", major, ", and only pcapng 1.x is known");
  }

  bool StartsIntact() override {
    if (!input_.Ensure(kFrameSize)) return false;
    search_.last_bytes = search_.last_bytes >> 8U | uint32_t{search_.front_byte} << 24U;
    search_.front_byte = input_.data()[0];
    return StartsChain();
  }

  // A packet may carry a piece of another capture, whose sections and interfaces must not replace
  // ours. So a block within a damaged packet counts only if intact ones lead out of that packet.
  bool StartsChain() {
    bool big = big_endian_;
    constexpr uint32_t kMaxSoughtBlock = uint32_t{2} << 20U;
    for (size_t at = 0;;) {
      if (!input_.Ensure(at + kFrameSize)) return input_.available() == at;
      const std::optional<Frame> frame = FrameAt(input_.data() + at, big);
      if (!frame || frame->length > kMaxSoughtBlock) return false;
      const uint32_t type = frame->type;
      const bool matters = HoldsPacket(type) || type == kInterfaceBlock || type == kSectionBlock;
      if ((at == 0 && !matters) || !IsIntact(at, *frame)) return false;
      at += frame->length;
      big = frame->big_endian;
      if (input_.offset() + at > search_.payload_end) return true;
    }
  }

  void SaveFormat(std::string* state) const override {
    Append<uint8_t>(big_endian_ ? 1 : 0, state);
    Append<uint64_t>(interfaces_.size(), state);
    for (const Interface& interface : interfaces_) {
      Append(interface.ticks_per_second, state);
      Append(interface.offset_seconds, state);
      Append(interface.snap_length, state);
      Append(interface.link_type, state);
    }
  }

  void RestoreFormat(Cursor* state) override {
    is_studied_section_ = false;
    big_endian_ = state->Read<uint8_t>() != 0;
    for (auto left = state->Read<uint64_t>(); left > 0 && state->ok(); --left) {
      // Braces evaluate from left to right.
      interfaces_.push_back({state->Read<uint64_t>(), state->Read<int64_t>(),
                             state->Read<uint32_t>(), state->Read<int32_t>()});
    }
  }

  // What a search for the end of damage knows.
  struct Search {
    // The offset up to which blocks may be a packet's payload.
    uint64_t payload_end;
    // The four bytes in front of the candidate, and its own first.
    uint32_t last_bytes;
    uint8_t front_byte = 0;
  };

  Search search_{};
  bool big_endian_ = false;
  std::vector<Interface> interfaces_;
  // Whether the study knows this section, and not an earlier one.
  bool is_studied_section_ = false;
};

}  // namespace
}  // namespace pcapng

bool HasPcapngMagic(std::string_view head) {
  return Cursor(head).Read<uint32_t>() == pcapng::kSectionBlock;
}

Status OpenPcapng(io::InputStream* input, std::unique_ptr<Container>* container) {
  *container = std::make_unique<pcapng::Pcapng>(input);
  return {};
}

}  // namespace tfext::capture
