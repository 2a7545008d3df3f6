// Digests and ciphers, from OpenSSL's libcrypto.
//
// The library is loaded when a feature first needs it, and is never linked: TensorFlow exports
// BoringSSL under the same names, and a linker would silently bind to that.
//
// Call Require() when the feature is asked for, to give the user a message in time. The rest fails
// only without the library or without memory, and then throws. An object is for one thread at a
// time.

#ifndef KERNELS_CORE_CRYPTO_CRYPTO_H_
#define KERNELS_CORE_CRYPTO_CRYPTO_H_

#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "kernels/core/base/status.h"

namespace tfext::crypto {

// Loads the library. `feature` is the subject of the message, as in "srtp_keys=".
Status Require(std::string_view feature);

enum class Hash { kMd5, kSha1, kSha256 };

// 16, 20 or 32 bytes.
struct Digest {
  std::array<char, 32> bytes{};
  unsigned size = 0;

  std::string_view view() const { return {bytes.data(), size}; }
};

Digest HashOf(Hash hash, std::string_view data);

// Two lower-case digits for each byte.
std::string Hex(std::string_view bytes);
std::string Base64(std::string_view bytes);

using Context = std::unique_ptr<void, void (*)(void*)>;

class Hmac {
 public:
  Hmac(Hash hash, std::string_view key);

  // The tag of the parts, joined.
  Digest Of(std::initializer_list<std::string_view> parts);

 private:
  Context context_;
};

// The keys of the three ciphers have 16 or 32 bytes. An output may be the input itself.
constexpr size_t kAesBlock = 16;

class AesEcb {
 public:
  explicit AesEcb(std::string_view key);

  // `blocks` is a multiple of 16 bytes, and `out` takes as many.
  void Encrypt(std::string_view blocks, char* out);

 private:
  Context context_;
};

class AesCtr {
 public:
  explicit AesCtr(std::string_view key);

  // Encrypts or decrypts, counting up from the 16 bytes of `counter`. `out` takes `data.size()`.
  void Apply(std::string_view counter, std::string_view data, char* out);

 private:
  Context context_;
};

class AesGcm {
 public:
  static constexpr size_t kNonce = 12;
  static constexpr size_t kTag = 16;

  explicit AesGcm(std::string_view key);

  // `sealed` is the ciphertext and then the tag, and `out` takes kTag bytes fewer. Returns false,
  // with rubbish in `out`, unless the tag fits.
  [[nodiscard]] bool Open(std::string_view nonce, std::string_view associated,
                          std::string_view sealed, char* out);

  // The reverse, for tests and fuzzers that need valid input.
  std::string Seal(std::string_view nonce, std::string_view associated, std::string_view plain);

 private:
  Context context_;
};

}  // namespace tfext::crypto

#endif  // KERNELS_CORE_CRYPTO_CRYPTO_H_
