#include "kernels/core/capture/media/rtsp_sessions.h"

#include <optional>
#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/media/words.h"

namespace tfext::capture {
namespace {

constexpr size_t kMaxSessions = 4096;
constexpr size_t kMaxSetups = 32;

// The first number of a range such as "interleaved=0-1", which is RTP's.
std::optional<uint32_t> FirstOf(std::string_view transport, std::string_view name, uint32_t most) {
  std::string_view range = ParameterIn(transport, name);
  return NumberIn(TakeUntil('-', &range), most);
}

uint32_t TrackAt(std::string_view uri, const std::vector<Section>& tracks) {
  uint32_t best = 0;
  size_t longest = 0;
  for (uint32_t i = 0; i < tracks.size(); ++i) {
    const std::string& control = tracks[i].control;
    if (control.size() <= longest || !Contains(uri, control)) continue;
    best = i;
    longest = control.size();
  }
  return best;
}

}  // namespace

void RtspSessions::Add(const Route& route, const Message& message, uint64_t serial,
                       Directory* directory) {
  if (message.status >= 300) return;
  const bool is_request = message.status == 0;
  Route hosts = is_request ? route : Reversed(route);
  const Endpoint client = hosts[0];
  hosts[0].port = 0;

  if (std::vector<Section> tracks = ParseSdp(message.body); !tracks.empty()) {
    int channel = 0;
    for (Section& track : tracks) {
      track.media.serial = serial;
      // These are the usual channels, for a capture that misses the SETUP.
      directory->Put(OnChannel(client, channel), track.media);
      channel += 2;
      for (const Endpoint& multicast : track.endpoints) directory->Put(multicast, track.media);
    }
    sessions_.Use(hosts)->second = {std::move(tracks), {}};
    if (sessions_.size() > kMaxSessions) sessions_.Erase(sessions_.begin());
    return;
  }
  const auto entry = sessions_.Find(hosts);
  if (entry == sessions_.end()) return;
  auto& [tracks, setups] = entry->second;
  if (is_request) {
    if (message.method != "SETUP") return;
    if (setups.size() >= kMaxSetups) setups.erase(setups.begin());
    setups[message.cseq] = TrackAt(message.uri, tracks);
    return;
  }
  const std::string_view transport = message.Header("transport");
  const auto setup = transport.empty() ? setups.end() : setups.find(message.cseq);
  if (setup == setups.end() || setup->second >= tracks.size()) return;
  Media media = tracks[setup->second].media;
  setups.erase(setup);
  media.serial = serial;
  if (Contains(transport, "SAVP")) media.security = Security::kEncrypted;
  if (const auto channel = FirstOf(transport, "interleaved", 255)) {
    directory->Put(OnChannel(client, static_cast<int>(*channel)), std::move(media));
  } else if (const auto port = FirstOf(transport, "client_port", 65535)) {
    directory->Put({client.ip, *port}, std::move(media));
  }
}

}  // namespace tfext::capture
