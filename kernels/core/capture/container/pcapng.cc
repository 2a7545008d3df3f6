#include "kernels/core/capture/container/pcapng.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace tfext::capture {
namespace {

constexpr uint32_t kSectionBlock = 0x0a0d0d0a;
constexpr uint32_t kInterfaceBlock = 1;
constexpr uint32_t kObsoletePacketBlock = 2;
constexpr uint32_t kSimplePacketBlock = 3;
constexpr uint32_t kEnhancedPacketBlock = 6;
constexpr uint32_t kByteOrderMagic = 0x1a2b3c4d;
constexpr uint16_t kEndOfOptions = 0;
constexpr uint16_t kTimeResolutionOption = 9;
constexpr uint16_t kTimeOffsetOption = 14;
// A type, and the length both before and after the body.
constexpr size_t kFrameSize = 12;

bool HoldsPacket(uint32_t type) {
  return type == kEnhancedPacketBlock || type == kSimplePacketBlock || type == kObsoletePacketBlock;
}

struct Interface {
  // 0 marks a damaged description, which still takes up its number.
  uint64_t ticks_per_second = 0;
  int64_t offset_seconds = 0;
  uint32_t snap_length = 0;
  int32_t link_type = 0;
};

// Returns 0 if a second does not fit in 64 bits.
uint64_t TicksPerSecond(uint8_t resolution) {
  const uint64_t base = (resolution & 0x80U) != 0 ? 2 : 10;
  uint64_t ticks = 1;
  for (unsigned i = 0; i < (resolution & 0x7fU); ++i) {
    if (__builtin_mul_overflow(ticks, base, &ticks)) return 0;
  }
  return ticks;
}

class Pcapng : public Container {
 public:
  using Container::Container;

  const char* name() const override { return "pcapng"; }

  io::ItemSizeGuess PacketSizeGuess() const override {
    return [](const char* head) -> size_t {
      const std::optional<Frame> frame = FrameAt(head, /*big=*/head[0] == 0);
      return frame && HoldsPacket(frame->type) && frame->HasValidLength() ? frame->length : 0;
    };
  }

 private:
  struct Frame {
    uint32_t type;
    uint32_t length;
    bool big_endian;

    bool HasValidLength() const {
      return length >= kFrameSize && length % 4 == 0 && length <= kMaxPacketBytes;
    }
  };

  // Needs kFrameSize visible bytes. Nothing for a section whose byte order is unreadable.
  std::optional<Frame> FrontFrame() const { return FrameAt(input_.data(), big_endian_); }

  static std::optional<Frame> FrameAt(const char* bytes, bool big) {
    if (Load<uint32_t>(bytes) == kSectionBlock) {
      big = Load<uint32_t>(bytes + 8) != kByteOrderMagic;
      if (Load<uint32_t>(bytes + 8, big) != kByteOrderMagic) return std::nullopt;
    }
    return Frame{Load<uint32_t>(bytes, big), Load<uint32_t>(bytes + 4, big), big};
  }

  uint32_t TrailingLength(const Frame& frame) const {
    return Load<uint32_t>(input_.data() + frame.length - 4, frame.big_endian);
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
      // Before any check: when these are damaged, later packets must not take the wrong interface.
      if (!frame || frame->type == kSectionBlock) interfaces_.clear();
      if (!frame) {
        return Resynchronize(BlockName(kSectionBlock), "its byte-order mark is wrong", fault);
      }
      big_endian_ = frame->big_endian;
      if (frame->type == kInterfaceBlock) interfaces_.emplace_back();

      if (!frame->HasValidLength()) {
        const std::string limit =
            frame->length > kMaxPacketBytes ? Cat(", and the limit is ", kMaxPacketBytes) : "";
        return Resynchronize(BlockName(frame->type), Cat("its length is ", frame->length, limit),
                             fault);
      }
      if (!input_.Ensure(frame->length)) {
        return Overrun(BlockName(frame->type), frame->length, input_.available(), fault);
      }
      if (TrailingLength(*frame) != frame->length) {
        return Resynchronize(BlockName(frame->type),
                             Cat("its length is ", frame->length, " at the front and ",
                                 TrailingLength(*frame), " at the back"),
                             fault);
      }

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
    if (HoldsPacket(type)) return ReadPacket(type, body, packet);
    if (type == kInterfaceBlock) return ReadInterface(body);
    if (type != kSectionBlock) return {};
    body->Take(4);
    const auto major = body->Read<uint16_t>();
    if (major == 1) return {};
    return DataLoss("its version is ", major, ", and only pcapng 1.x is known");
  }

  Status ReadInterface(Cursor* body) {
    Interface interface;
    interface.ticks_per_second = 1000000;
    interface.link_type = body->Read<uint16_t>();
    body->Take(2);
    interface.snap_length = body->Read<uint32_t>();
    while (body->remaining() > 0) {
      const auto code = body->Read<uint16_t>();
      const auto length = body->Read<uint16_t>();
      if (code == kEndOfOptions) break;
      Cursor value(body->Take((length + 3U) & ~3U), big_endian_);
      if (code == kTimeResolutionOption) {
        interface.ticks_per_second = length >= 1 ? TicksPerSecond(value.Read<uint8_t>()) : 0;
        if (interface.ticks_per_second == 0) return DataLoss("its if_tsresol is unusable");
      } else if (code == kTimeOffsetOption) {
        if (length != 8) return DataLoss("its if_tsoffset has ", length, " bytes, not 8");
        interface.offset_seconds = static_cast<int64_t>(value.Read<uint64_t>());
      }
    }
    if (!body->ok()) return DataLoss("a field runs past the end of the block");
    interfaces_.back() = interface;
    return {};
  }

  Status ReadPacket(uint32_t type, Cursor* body, Packet* packet) const {
    uint32_t number = 0;
    if (type == kEnhancedPacketBlock) {
      number = body->Read<uint32_t>();
    } else if (type == kObsoletePacketBlock) {
      number = body->Read<uint16_t>();
      body->Take(2);
    }
    if (number >= interfaces_.size() || interfaces_[number].ticks_per_second == 0) {
      return DataLoss("its interface, ", number, ", has no intact description");
    }
    const Interface& interface = interfaces_[number];
    uint32_t captured_length = 0;
    if (type == kSimplePacketBlock) {
      packet->time = {};
      packet->wire_length = captured_length = body->Read<uint32_t>();
      if (interface.snap_length != 0) {
        captured_length = std::min(captured_length, interface.snap_length);
      }
    } else {
      const uint64_t upper = body->Read<uint32_t>();
      const uint64_t ticks = upper << 32U | body->Read<uint32_t>();
      const uint64_t rate = interface.ticks_per_second;
      packet->time = {static_cast<__int128>(ticks / rate) + interface.offset_seconds, ticks % rate,
                      rate};
      captured_length = body->Read<uint32_t>();
      packet->wire_length = body->Read<uint32_t>();
    }
    if (!body->ok()) return DataLoss("the block is too short for a packet header");
    if (captured_length > body->remaining()) {
      return DataLoss("its captured length is ", captured_length, ", but the block holds ",
                      body->remaining(), " bytes");
    }
    packet->data = body->Take(captured_length);
    packet->link_type = interface.link_type;
    packet->interface = static_cast<int32_t>(number);
    return {};
  }

  bool StartsIntact() override {
    constexpr uint32_t kMaxSoughtBlock = uint32_t{2} << 20U;
    if (!input_.Ensure(kFrameSize)) return false;
    const std::optional<Frame> frame = FrontFrame();
    if (!frame || !frame->HasValidLength() || frame->length > kMaxSoughtBlock) return false;
    const bool matters =
        HoldsPacket(frame->type) || frame->type == kInterfaceBlock || frame->type == kSectionBlock;
    return matters && input_.Ensure(frame->length) && TrailingLength(*frame) == frame->length;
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
    big_endian_ = state->Read<uint8_t>() != 0;
    for (auto left = state->Read<uint64_t>(); left > 0 && state->ok(); --left) {
      // Braces evaluate from left to right.
      interfaces_.push_back({state->Read<uint64_t>(), state->Read<int64_t>(),
                             state->Read<uint32_t>(), state->Read<int32_t>()});
    }
  }

  bool big_endian_ = false;
  std::vector<Interface> interfaces_;
};

}  // namespace

bool HasPcapngMagic(std::string_view head) {
  return Cursor(head).Read<uint32_t>() == kSectionBlock;
}

Status OpenPcapng(io::InputStream* input, std::unique_ptr<Container>* container) {
  *container = std::make_unique<Pcapng>(input);
  return {};
}

}  // namespace tfext::capture
