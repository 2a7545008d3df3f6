#include "kernels/core/capture/media/sip_dialogs.h"

#include <algorithm>
#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/fingerprint.h"
#include "kernels/core/capture/media/key_presses.h"
#include "kernels/core/capture/media/words.h"

namespace tfext::capture {
namespace {

constexpr size_t kMaxDialogs = 65536;
constexpr size_t kMaxNameBytes = 1024;
constexpr size_t kMaxKeys = 64;

std::string_view IdentityOf(const Party& party) {
  return (party.tag.empty() ? party.uri : party.tag).substr(0, kMaxNameBytes);
}

// An offer may yet be refused. So where the call already has media, it only adds to them.
void Propose(const Section& section, Directory* directory) {
  for (const Endpoint& endpoint : section.endpoints) {
    Media* const known = directory->Find(endpoint);
    if (known != nullptr && known->call.id == section.media.call.id && known->peer.port != 0) {
      known->FillFrom(section.media);
      known->serial = section.media.serial;
    } else {
      directory->Put(endpoint, section.media);
    }
  }
}

// Enters one side of an offer and its answer.
void Settle(const Section& section, const Section& other, const Media& answer,
            Directory* directory) {
  Media media = section.media;
  media.FillFrom(other.media);
  media.security = answer.security;
  media.serial = answer.serial;
  if (!other.endpoints.empty()) media.peer = other.endpoints[0];
  for (const Endpoint& endpoint : section.endpoints) {
    Media entered = media;
    // Packets under the keys and types of before are still on their way.
    const Media* const known = directory->Find(endpoint);
    if (known != nullptr && known->call.id == media.call.id) entered.FillFrom(*known);
    directory->Put(endpoint, std::move(entered));
  }
}

// "Signal=5" among other lines in application/dtmf-relay, and "5" in application/dtmf. Else 0.
char KeyIn(std::string_view body) {
  while (!body.empty()) {
    std::string_view line = TakeUntil('\n', &body);
    if (Contains(line, "=") && !IsWord(TakeUntil('=', &line), "signal")) continue;
    line = Trimmed(line);
    for (uint32_t event = 0; event < kKeyNames.size(); ++event) {
      if (IsWord(line, kKeyNames.substr(event, 1)) || NumberIn(line, 15) == event) {
        return kKeyNames[event];
      }
    }
  }
  return 0;
}

}  // namespace

uint64_t CallNumber(std::string_view call_id) { return Fingerprint(call_id); }

void SipDialogs::Add(const Message& message, uint64_t serial, Directory* directory) {
  // The SDP in a refusal, or in the reply to OPTIONS, only lists what a phone can do.
  if (message.status >= 300 || message.method == "OPTIONS") return;
  const bool is_request = message.status == 0;
  std::vector<Section> sections = ParseSdp(message.body);
  const std::string_view id = message.Header("call-id", "i").substr(0, kMaxNameBytes);
  const bool is_new = dialogs_.Find(CallNumber(id)) == dialogs_.end();
  if (is_new && sections.empty() && message.method != "INVITE") return;

  if (is_new && dialogs_.size() >= kMaxDialogs) dialogs_.Erase(dialogs_.begin());
  Dialog& dialog = dialogs_.Use(CallNumber(id))->second;
  const Party from(message.Header("from", "f"));
  const Party to(message.Header("to", "t"));
  // Only the INVITE that starts a call has no tag for the other side. Only that one rings.
  const bool is_start = is_request ? to.tag.empty() : message.status >= 180 && message.status < 200;
  if (is_new || (is_start && dialog.knows_caller == 0)) {
    dialog.names = {std::string(id), std::string(from.uri.substr(0, kMaxNameBytes)),
                    std::string(to.uri.substr(0, kMaxNameBytes))};
    dialog.caller = IdentityOf(from);
    dialog.knows_caller = is_start ? 1 : 0;
  }
  const int8_t side = (IdentityOf(from) == dialog.caller) == is_request ? 0 : 1;
  if (is_request && message.method == "INFO") AddKey(message, serial, side, &dialog);
  if (sections.empty()) return;

  for (Section& section : sections) {
    section.media.serial = serial;
    section.media.call = dialog.names;
    section.media.side = side;
    section.media.knows_caller = dialog.knows_caller;
  }
  // An INVITE without SDP is answered by an offer, and the acknowledgement has the answer.
  const bool may_answer = is_request ? message.method == "ACK" || message.method == "PRACK"
                                     : message.cseq == dialog.offer_cseq;
  if (!may_answer || dialog.offer_side != 1 - side) {
    for (const Section& section : sections) Propose(section, directory);
    dialog.offer = std::move(sections);
    dialog.offer_side = side;
    dialog.offer_cseq = message.cseq;
    return;
  }
  for (size_t i = 0; i < sections.size(); ++i) {
    Section& answer = sections[i];
    if (answer.endpoints.empty()) continue;
    const Section offer = i < dialog.offer.size() ? dialog.offer[i] : Section();
    if (answer.media.security == Security::kEither && offer.media.security != Security::kPlain) {
      answer.media.security = Security::kEncrypted;
    }
    Settle(offer, answer, answer.media, directory);
    Settle(answer, offer, answer.media, directory);
  }
}

void SipDialogs::AddKey(const Message& message, uint64_t serial, int8_t side, Dialog* dialog) {
  if (!IsWord(message.Header("content-type", "c").substr(0, 16), "application/dtmf")) return;
  const char key = KeyIn(message.body);
  std::vector<Key>& keys = dialog->keys;
  // A request is sent until it is answered, and a proxy passes it on.
  const bool is_copy = std::any_of(keys.begin(), keys.end(), [&](const Key& known) {
    return known.side == side && known.cseq == message.cseq;
  });
  if (key == 0 || is_copy) return;
  if (keys.size() >= kMaxKeys) keys.erase(keys.begin());
  keys.push_back({serial, message.cseq, side, static_cast<uint8_t>(key)});
  latest_key_ = serial;
}

std::string SipDialogs::KeysSince(uint64_t serial, const Media& stream) {
  std::string keys;
  const auto entry = dialogs_.Find(CallNumber(stream.call.id));
  if (entry == dialogs_.end()) return keys;
  for (const Key& key : entry->second.keys) {
    if (key.serial > serial && key.side == stream.side) keys += static_cast<char>(key.key);
  }
  return keys;
}

}  // namespace tfext::capture
