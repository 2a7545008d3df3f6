#include "kernels/core/capture/decode/undecoded_log.h"

#include <cstdio>

#include "kernels/core/base/status.h"

namespace tfext::capture {
namespace {

// The EtherTypes of a link's own housekeeping.
constexpr std::pair<int32_t, const char*> kControlTypes[] = {
    {0x0806, "ARP"},          {0x8035, "RARP"},         {0x88cc, "LLDP"},
    {0x888e, "EAPOL"},        {0x88f7, "PTP"},          {0x0842, "link control"},
    {0x6002, "link control"}, {0x8808, "link control"}, {0x8809, "link control"},
    {0x8863, "link control"}, {0x8902, "link control"}, {0x9000, "link control"},
};

std::string InHex(int32_t number) {
  char digits[16];
  std::snprintf(digits, sizeof digits, "0x%04x", static_cast<unsigned>(number));
  return digits;
}

UndecodedLog::Kind KindOf(Obstacle obstacle, int32_t number) {
  switch (obstacle) {
    case Obstacle::kLinkType:
      return {Cat("link type ", number), true};
    case Obstacle::kEtherType:
      for (const auto& [type, name] : kControlTypes) {
        if (type == number) return {name, false};
      }
      return {"EtherType " + InHex(number), true};
    case Obstacle::kPppProtocol:
      return {"PPP protocol " + InHex(number), true};
    case Obstacle::kAddressFamily:
      return {Cat("address family ", number), true};
    case Obstacle::kFrameRelayProtocol:
      return {"Frame Relay protocol " + InHex(number), true};
    case Obstacle::kNshProtocol:
      return {Cat("NSH protocol ", number), true};
    case Obstacle::kLinuxProtocol:
      return {"Linux protocol " + InHex(number), true};
    case Obstacle::kLlc:
      return {"LLC without an EtherType", true};
    case Obstacle::kLinkControl:
      return {"link control", false};
    case Obstacle::kWifiControl:
      return {"802.11 management and control", false};
    case Obstacle::kEncryptedWifi:
      return {"encrypted 802.11", true};
    case Obstacle::kEncryptedMacsec:
      return {"encrypted MACsec", true};
    case Obstacle::kNone:
      break;
  }
  return {"cut or malformed link headers", true};
}

}  // namespace

void UndecodedLog::Count(const Headers& headers) {
  const std::pair key(headers.obstacle, headers.obstacle_number);
  const auto count = [this](const Kind& kind) {
    if (!reporter_->CountUndecoded(kind.name) || !kind.warns) return;
    reporter_->Warn(Cat("packets with ", kind.name, " cannot be decoded as far as IP;",
                        " report().undecoded counts them"));
  };
  if (const auto known = kinds_.find(key); known != kinds_.end()) return count(known->second);
  const Kind kind = KindOf(key.first, key.second);
  if (kinds_.size() < kMaxKinds) return count(kinds_[key] = kind);
  count(kind.warns && key.second != 0 ? Kind{"other link types or protocols", true} : kind);
}

}  // namespace tfext::capture
