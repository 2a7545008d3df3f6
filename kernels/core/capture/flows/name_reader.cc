#include "kernels/core/capture/flows/name_reader.h"

#include <algorithm>

#include "kernels/core/capture/names/dns.h"
#include "kernels/core/capture/names/quic.h"

namespace tfext::capture {
namespace {

// So many of a direction's first segments are kept in case the message's start is still to come.
constexpr uint8_t kEarlySegments = 32;
constexpr size_t kMaxStarts = 32;
constexpr uint64_t kStreamOverhead = 256;

int32_t Ahead(uint32_t seq, uint32_t of) { return static_cast<int32_t>(seq - of); }

}  // namespace

void NameReader::Read(const Packet& packet, const Headers& headers, const Direction& direction,
                      Searches* searches, Flow* flow) {
  const bool is_tcp = headers.protocol == kTcp;
  if (!is_tcp && headers.protocol != kUdp) return;
  if (headers.src_port == kAbsent || headers.payload_offset == kAbsent) return;
  const std::string_view payload =
      packet.data.substr(headers.payload_offset, headers.payload_length);
  const bool is_dns = headers.src_port == kDnsPort || headers.dst_port == kDnsPort;
  for (const Kind kind : {kHello, kDns}) {
    std::array<Search, 2>& sides = (*searches)[kind];
    if (sides[0].is_over != 0 || !(kind == kHello ? wanted_.hello : wanted_.dns && is_dns))
      continue;
    const StreamKey key{direction.key, kind, static_cast<uint32_t>(direction.side & 1U)};
    bool found = false;
    if (is_tcp) {
      found = ReadTcp(key, headers, payload, &sides[key.side], flow);
    } else if (kind == kHello) {
      found = IsQuicInitial(payload) && ReadQuic(key, payload, &sides[key.side], flow);
    } else {
      found = ReadDnsQuestion(payload, &(*flow->names).dns_name);
    }
    if (!found) continue;
    Searches finished{};
    finished[kind] = std::exchange(sides, {});
    Forget(direction.key, finished);
    sides[0].is_over = 1;
  }
}

void NameReader::Forget(const FlowKey& key, const Searches& searches) {
  for (const Kind kind : {kHello, kDns}) {
    for (const uint32_t side : {0, 1}) {
      if (searches[kind][side].may_hold == 0) continue;
      if (const Entry entry = streams_.Find({key, kind, side}); entry != streams_.end())
        Release(entry);
    }
  }
}

bool NameReader::ReadTcp(const StreamKey& key, const Headers& headers, std::string_view payload,
                         Search* search, Flow* flow) {
  auto seq = static_cast<uint32_t>(headers.tcp_seq);
  if ((static_cast<unsigned>(headers.tcp_flags) & kSynFlag) != 0) {
    search->next_seq = ++seq;
    search->has_syn = 1;
    search->segments = 0;
  }
  if (payload.empty()) return false;
  const bool is_early = search->segments < kEarlySegments;
  if (is_early) ++search->segments;
  const bool is_in_order = search->has_syn != 0 && Ahead(seq, search->next_seq) <= 0;
  // A hello may follow plain text, as with STARTTLS. DNS starts with the stream.
  bool starts = is_early && (search->has_syn == 0 || seq == search->next_seq);
  if (key.kind == kHello) {
    starts = MayStartHello(payload) && (is_early || payload.size() >= kHelloStartSize);
    const auto end = static_cast<uint32_t>(seq + payload.size());
    if (is_in_order && Ahead(end, search->next_seq) > 0) search->next_seq = end;
  }
  if (starts && ParseTcp(key.kind, payload, flow) == Message::kWhole) return true;

  Entry entry = search->may_hold != 0 ? streams_.Find(key) : streams_.end();
  const bool is_held = entry != streams_.end();
  const bool is_awaited = starts || (is_held && !entry->second.starts.empty());
  const bool may_follow_start = is_early && !is_in_order && !StartsWith(payload, "\x17\x03\x03");
  if (!is_awaited && !may_follow_start) {
    if (is_held && !is_early) Release(entry);
    if (!is_held || !is_early) search->may_hold = 0;
    return false;
  }
  entry = streams_.Use(key);
  search->may_hold = 1;
  if (!is_held) entry->second.first_seq = seq;
  const bool found = Assemble(entry, seq, payload, starts, flow);
  Charge(entry);
  return found;
}

bool NameReader::Assemble(Entry entry, uint32_t seq, std::string_view payload, bool starts,
                          Flow* flow) {
  Stream& stream = entry->second;
  const int64_t distance = std::abs(int64_t{Ahead(seq, stream.first_seq)});
  if (distance > static_cast<int64_t>(kMaxMessageBytes)) {
    if (!starts) return false;
    stream = {{}, seq, {}, {}, stream.charged};
  }
  const int32_t offset = Ahead(seq, stream.first_seq);
  std::vector<int32_t>& open = stream.starts;
  if (starts && open.size() < kMaxStarts && std::count(open.begin(), open.end(), offset) == 0) {
    open.push_back(offset);
  }
  // What is kept on the off chance must leave room for a message.
  if (open.empty() && stream.pieces.size() + payload.size() > kMaxMessageBytes / 2) return false;
  stream.pieces.Add(offset, payload);
  for (auto start = open.begin(); start != open.end();) {
    const Message result = ParseTcp(entry->first.kind, stream.pieces.From(*start), flow);
    if (result == Message::kWhole) return true;
    const bool is_hopeless =
        result == Message::kMalformed || stream.pieces.size() >= kMaxMessageBytes;
    start = is_hopeless ? open.erase(start) : start + 1;
  }
  return false;
}

bool NameReader::ReadQuic(const StreamKey& key, std::string_view payload, Search* search,
                          Flow* flow) {
  const Entry entry = streams_.Use(key);
  search->may_hold = 1;
  ReadQuicDatagram(payload, &entry->second.connection_id, &entry->second.pieces);
  const bool found = ReadHello(entry->second.pieces.From(0), &hello_) == Message::kWhole;
  if (found) KeepHello('q', flow);
  Charge(entry);
  return found;
}

Message NameReader::ParseTcp(Kind kind, std::string_view stream, Flow* flow) {
  if (kind == kDns) return ReadDnsStream(stream, &(*flow->names).dns_name);
  const Message result = ReadHelloRecords(stream, &hello_);
  if (result == Message::kWhole) KeepHello('t', flow);
  return result;
}

void NameReader::KeepHello(char transport, Flow* flow) {
  FlowNames& names = *flow->names;
  names.server_name = hello_.server_name;
  names.alpn = hello_.alpn;
  if (wanted_.ja3) names.ja3 = Ja3(hello_);
  if (wanted_.ja4) names.ja4 = Ja4(hello_, transport);
}

void NameReader::Charge(Entry entry) {
  Stream& stream = entry->second;
  held_bytes_ -= std::exchange(stream.charged, kStreamOverhead + stream.pieces.size());
  held_bytes_ += stream.charged;
  while (held_bytes_ > kMaxHeldBytes && !streams_.empty()) {
    const Stream& oldest = streams_.begin()->second;
    const bool had_begun = !oldest.starts.empty() || !oldest.connection_id.empty();
    if (had_begun && reporter_ != nullptr &&
        reporter_->CountUndecoded("unfinished hello or question")) {
      reporter_->Warn(Cat("unfinished ClientHellos and DNS messages take more than ",
                          kMaxHeldBytes >> 20U,
                          " MiB, so the oldest are given up and their flows get empty names"));
    }
    Release(streams_.begin());
  }
}

void NameReader::Release(Entry entry) {
  held_bytes_ -= entry->second.charged;
  streams_.Erase(entry);
}

}  // namespace tfext::capture
