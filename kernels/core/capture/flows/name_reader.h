#ifndef KERNELS_CORE_CAPTURE_FLOWS_NAME_READER_H_
#define KERNELS_CORE_CAPTURE_FLOWS_NAME_READER_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/base/reporter.h"
#include "kernels/core/capture/flows/flow.h"
#include "kernels/core/capture/names/client_hello.h"
#include "kernels/core/capture/names/pieces.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

struct WantedNames {
  // Any of the four fields of a ClientHello.
  bool hello = false;
  bool ja3 = false;
  bool ja4 = false;
  bool dns = false;
};

// Finds each flow's first ClientHello and first DNS question, however they are split.
class NameReader {
 public:
  // What all flows together may hold. Beyond it, the stream that has waited longest is given up.
  static constexpr uint64_t kMaxHeldBytes = uint64_t{64} << 20U;

  // What is known of one direction of a flow while looking for one kind of message.
  struct Search {
    // After a SYN, where TCP's data goes on.
    uint32_t next_seq = 0;
    uint8_t has_syn = 0;
    // Counts only the early ones.
    uint8_t segments = 0;
    uint8_t may_hold = 0;
    uint8_t is_over = 0;
  };
  // Each open flow keeps these, by kind of message and by side.
  using Searches = std::array<std::array<Search, 2>, 2>;

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.streams_, self.held_bytes_);
  }

  NameReader(WantedNames wanted, Reporter* reporter) : wanted_(wanted), reporter_(reporter) {}

  bool is_wanted() const { return wanted_.hello || wanted_.dns; }

  void Read(const Packet& packet, const Headers& headers, const Direction& direction,
            Searches* searches, Flow* flow);

  // Frees what a flow has held.
  void Forget(const FlowKey& key, const Searches& searches);

 private:
  enum Kind : uint32_t { kHello, kDns };

  struct StreamKey {
    FlowKey flow;
    Kind kind;
    uint32_t side;
  };

  struct Stream {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.pieces, self.first_seq, self.starts, self.connection_id, self.charged);
    }

    Pieces pieces;
    // TCP: the sequence number of offset 0, and the offsets at which a message may start.
    uint32_t first_seq = 0;
    std::vector<int32_t> starts;
    // QUIC.
    std::string connection_id;
    // Its share of held_bytes_.
    uint64_t charged = 0;
  };
  using Entry = RecencyMap<StreamKey, Stream>::Entry;

  // These return whether they have found the message.
  bool ReadTcp(const StreamKey& key, const Headers& headers, std::string_view payload,
               Search* search, Flow* flow);
  bool Assemble(Entry entry, uint32_t seq, std::string_view payload, bool starts, Flow* flow);
  bool ReadQuic(const StreamKey& key, std::string_view payload, Search* search, Flow* flow);

  Message ParseTcp(Kind kind, std::string_view stream, Flow* flow);
  void KeepHello(char transport, Flow* flow);
  void Charge(Entry entry);
  void Release(Entry entry);

  WantedNames wanted_;
  Reporter* reporter_;
  RecencyMap<StreamKey, Stream> streams_;
  uint64_t held_bytes_ = 0;
  ClientHello hello_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_NAME_READER_H_
