#include "kernels/core/capture/media/srtp.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "kernels/core/crypto/crypto.h"

namespace tfext::capture {
namespace {

// A capture that starts within a call has missed some wraps.
constexpr uint64_t kMaxMissedWraps = 64;

bool IsGcm(const std::string& master) { return master.size() == 28 || master.size() == 44; }

// Of equal size. It does not stop early, so neither a clock nor a fuzzer can learn a tag from it.
bool AreEqual(std::string_view one, std::string_view other) {
  unsigned difference = 0;
  for (size_t i = 0; i < one.size(); ++i) {
    difference += static_cast<uint8_t>(one[i] ^ other[i]);
  }
  return difference == 0;
}

// XORs the `size` low bytes of the value, highest first, into the bytes from `at` on.
void XorIn(uint64_t value, size_t size, size_t at, std::string* bytes) {
  for (size_t i = 0; i < size; ++i) {
    char& byte = (*bytes)[at + i];
    byte = static_cast<char>(static_cast<uint8_t>(byte) ^ (value >> (8 * (size - 1 - i)) & 0xffU));
  }
}

}  // namespace

class SrtpReceiver::Session {
 public:
  // RFC 3711, 4.3.
  explicit Session(const std::string& master) {
    const size_t salt_size = IsGcm(master) ? 12 : 14;
    const size_t key_size = master.size() - salt_size;
    crypto::AesCtr generator(std::string_view(master).substr(0, key_size));
    const auto derive = [&](uint64_t label, size_t size) {
      std::string counter = master.substr(key_size);
      counter.resize(crypto::kAesBlock);
      XorIn(label, 1, 7, &counter);
      std::string key(size, '\0');
      generator.Apply(counter, key, key.data());
      return key;
    };
    salt_ = derive(2, salt_size);
    if (IsGcm(master)) {
      gcm_.emplace(derive(0, key_size));
    } else {
      counter_mode_.emplace(derive(0, key_size));
      hmac_.emplace(crypto::Hash::kSha1, derive(1, 20));
    }
  }

  bool Open(std::string_view bytes, const RtpPacket& packet, Trailer trailer, uint64_t index,
            std::string* plain) {
    const size_t header = bytes.size() - packet.payload.size();
    const size_t tag = gcm_ ? crypto::AesGcm::kTag : trailer.tag;
    if (packet.payload.size() < trailer.key_id + tag) return false;
    const size_t size = packet.payload.size() - trailer.key_id - tag;
    if (hmac_) {
      std::string wraps(4, '\0');
      XorIn(index >> 16U, 4, 0, &wraps);
      const crypto::Digest digest = hmac_->Of({bytes.substr(0, header + size), wraps});
      if (!AreEqual(digest.view().substr(0, tag), bytes.substr(bytes.size() - tag))) return false;
    }
    std::string nonce = salt_;
    XorIn(packet.ssrc, 4, nonce.size() - 10, &nonce);
    XorIn(index, 6, nonce.size() - 6, &nonce);
    plain->assign(bytes.substr(0, header + size));
    char* const payload = plain->data() + header;
    if (gcm_) {
      return gcm_->Open(nonce, bytes.substr(0, header), packet.payload.substr(0, size + tag),
                        payload);
    }
    nonce.resize(crypto::kAesBlock);
    if (counter_mode_) counter_mode_->Apply(nonce, packet.payload.substr(0, size), payload);
    return true;
  }

 private:
  std::string salt_;
  std::optional<crypto::AesGcm> gcm_;
  std::optional<crypto::AesCtr> counter_mode_;
  std::optional<crypto::Hmac> hmac_;
};

// RFC 3711, appendix A.
uint64_t SrtpReceiver::LikelyIndex(uint16_t sequence) const {
  const int ahead = SequenceAhead(sequence, static_cast<uint32_t>(index_));
  if (master_.empty() || (ahead < 0 && index_ < static_cast<uint64_t>(-ahead))) return sequence;
  return index_ + static_cast<uint64_t>(static_cast<int64_t>(ahead));
}

bool SrtpReceiver::Unprotect(std::string_view bytes, const RtpPacket& header, const Keys& announced,
                             const Keys& given, bool is_news, std::string* plain) {
  if (!master_.empty()) {
    if (session_ == nullptr) session_ = std::make_shared<Session>(master_);
    const uint64_t index = LikelyIndex(header.sequence);
    if (session_->Open(bytes, header, trailer_, index, plain)) {
      index_ = std::max(index_, index);
      failures_ = 0;
      return true;
    }
  }
  // A stream that no key fits is searched ever more rarely.
  failures_ = is_news ? 1 : failures_ + 1;
  if ((failures_ & (failures_ - 1)) != 0 && failures_ % 1024 != 0) return false;
  for (const bool is_thorough : {false, true}) {
    for (const Keys* keys : {&announced, &given}) {
      for (const std::string& master : *keys) {
        if (Search(bytes, header, master, is_thorough, plain)) return true;
      }
    }
  }
  return false;
}

bool SrtpReceiver::Search(std::string_view bytes, const RtpPacket& header,
                          const std::string& master, bool is_thorough, std::string* plain) {
  auto session = std::make_shared<Session>(master);
  const auto fits = [&](uint8_t key_id, uint64_t index) {
    for (const Trailer trailer : {Trailer{key_id, 10}, Trailer{key_id, 4}}) {
      if (!session->Open(bytes, header, trailer, index, plain)) continue;
      master_ = master;
      session_ = std::move(session);
      trailer_ = trailer;
      index_ = index;
      failures_ = 0;
      return true;
    }
    return false;
  };
  const uint64_t likely = LikelyIndex(header.sequence);
  if (!is_thorough) return fits(0, likely);
  for (const int key_id : {1, 2, 4}) {
    if (fits(static_cast<uint8_t>(key_id), likely)) return true;
  }
  for (uint64_t wraps = 0; wraps < kMaxMissedWraps; ++wraps) {
    if (fits(0, wraps << 16U | header.sequence)) return true;
  }
  return false;
}

}  // namespace tfext::capture
