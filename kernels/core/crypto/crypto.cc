#include "kernels/core/crypto/crypto.h"

#include <dlfcn.h>

#include <optional>
#include <stdexcept>

namespace tfext::crypto {
namespace {

// The parts of the ABI that we use, which is the same in OpenSSL 1.1 and 3.
struct Libcrypto {
  using Algorithm = const void* (*)();

  std::array<Algorithm, 3> hashes;
  // By mode, for the short and the long key.
  std::array<std::array<Algorithm, 2>, 3> ciphers;
  int (*digest)(const char*, size_t, char*, unsigned*, const void*, void*);
  int (*base64)(char*, const char*, int);
  void* (*hmac_new)();
  void (*hmac_free)(void*);
  int (*hmac_init)(void*, const char*, int, const void*, void*);
  int (*hmac_update)(void*, const char*, size_t);
  int (*hmac_final)(void*, char*, unsigned*);
  void* (*cipher_new)();
  void (*cipher_free)(void*);
  int (*cipher_init)(void*, const void*, void*, const char*, const char*, int);
  int (*cipher_update)(void*, char*, int*, const char*, int);
  int (*cipher_final)(void*, char*, int*);
  int (*cipher_control)(void*, int, int, void*);
};

enum Mode { kEcb, kCtr, kGcm };
enum Direction { kDecrypt, kEncrypt };
enum Control { kGetTag = 0x10, kSetTag = 0x11 };

std::optional<Libcrypto> Open(const char* file) {
  void* const library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return {};
  bool whole = true;
  const auto find = [&](const char* name, auto& function) {
    function = reinterpret_cast<std::decay_t<decltype(function)>>(dlsym(library, name));
    whole = whole && function != nullptr;
  };
  Libcrypto found{};
  find("EVP_md5", found.hashes[0]);
  find("EVP_sha1", found.hashes[1]);
  find("EVP_sha256", found.hashes[2]);
  find("EVP_aes_128_ecb", found.ciphers[kEcb][0]);
  find("EVP_aes_256_ecb", found.ciphers[kEcb][1]);
  find("EVP_aes_128_ctr", found.ciphers[kCtr][0]);
  find("EVP_aes_256_ctr", found.ciphers[kCtr][1]);
  find("EVP_aes_128_gcm", found.ciphers[kGcm][0]);
  find("EVP_aes_256_gcm", found.ciphers[kGcm][1]);
  find("EVP_Digest", found.digest);
  find("EVP_EncodeBlock", found.base64);
  find("HMAC_CTX_new", found.hmac_new);
  find("HMAC_CTX_free", found.hmac_free);
  find("HMAC_Init_ex", found.hmac_init);
  find("HMAC_Update", found.hmac_update);
  find("HMAC_Final", found.hmac_final);
  find("EVP_CIPHER_CTX_new", found.cipher_new);
  find("EVP_CIPHER_CTX_free", found.cipher_free);
  find("EVP_CipherInit_ex", found.cipher_init);
  find("EVP_CipherUpdate", found.cipher_update);
  find("EVP_CipherFinal_ex", found.cipher_final);
  find("EVP_CIPHER_CTX_ctrl", found.cipher_control);
  if (!whole) return {};
  return found;
}

const std::optional<Libcrypto>& Loaded() {
  static const std::optional<Libcrypto> library = [] {
    const std::optional<Libcrypto> current = Open("libcrypto.so.3");
    return current ? current : Open("libcrypto.so.1.1");
  }();
  return library;
}

const Libcrypto& Library() {
  const std::optional<Libcrypto>& library = Loaded();
  if (!library) throw std::runtime_error(Require("A digest or cipher").message());
  return *library;
}

void Check(bool succeeded) {
  if (!succeeded) throw std::runtime_error("libcrypto refused a digest or cipher");
}

const void* AlgorithmOf(Hash hash) { return Library().hashes.at(static_cast<size_t>(hash))(); }

Context NewCipher(Mode mode, std::string_view key) {
  const Libcrypto& library = Library();
  Context context(library.cipher_new(), library.cipher_free);
  Check(context != nullptr && (key.size() == 16 || key.size() == 32));
  const void* const cipher = library.ciphers.at(mode)[key.size() == 32 ? 1 : 0]();
  Check(library.cipher_init(context.get(), cipher, nullptr, key.data(), nullptr, kEncrypt) == 1);
  return context;
}

void Restart(const Context& context, std::string_view vector, size_t size, Direction direction) {
  Check(vector.size() == size);
  Check(Library().cipher_init(context.get(), nullptr, nullptr, nullptr, vector.data(), direction) ==
        1);
}

// Without `out`, GCM takes the data as associated.
void Update(const Context& context, std::string_view data, char* out) {
  if (data.empty()) return;
  int written = 0;
  const auto size = static_cast<int>(data.size());
  Check(Library().cipher_update(context.get(), out, &written, data.data(), size) == 1);
}

bool Finish(const Context& context) {
  std::array<char, kAesBlock> unused{};
  int written = 0;
  return Library().cipher_final(context.get(), unused.data(), &written) == 1;
}

}  // namespace

Status Require(std::string_view feature) {
  if (Loaded()) return {};
  return FailedPrecondition(feature, " needs OpenSSL, and libcrypto.so.3 could not be loaded.",
                            " Install it (apt install libssl3, or dnf install openssl-libs)");
}

Digest HashOf(Hash hash, std::string_view data) {
  Digest digest;
  Check(Library().digest(data.data(), data.size(), digest.bytes.data(), &digest.size,
                         AlgorithmOf(hash), nullptr) == 1);
  return digest;
}

std::string Hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  text.reserve(2 * bytes.size());
  for (const char byte : bytes) {
    text += kDigits[static_cast<unsigned char>(byte) >> 4U];
    text += kDigits[static_cast<unsigned char>(byte) & 15U];
  }
  return text;
}

std::string Base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(Library().base64(text.data(), bytes.data(), static_cast<int>(bytes.size())));
  return text;
}

Hmac::Hmac(Hash hash, std::string_view key) : context_(Library().hmac_new(), Library().hmac_free) {
  Check(context_ != nullptr);
  // A null key would mean "the key from before".
  Check(Library().hmac_init(context_.get(), key.empty() ? "" : key.data(),
                            static_cast<int>(key.size()), AlgorithmOf(hash), nullptr) == 1);
}

Digest Hmac::Of(std::initializer_list<std::string_view> parts) {
  const Libcrypto& library = Library();
  Check(library.hmac_init(context_.get(), nullptr, 0, nullptr, nullptr) == 1);
  for (const std::string_view part : parts) {
    Check(library.hmac_update(context_.get(), part.data(), part.size()) == 1);
  }
  Digest digest;
  Check(library.hmac_final(context_.get(), digest.bytes.data(), &digest.size) == 1);
  return digest;
}

AesEcb::AesEcb(std::string_view key) : context_(NewCipher(kEcb, key)) {}

void AesEcb::Encrypt(std::string_view blocks, char* out) {
  Check(blocks.size() % kAesBlock == 0);
  Update(context_, blocks, out);
}

AesCtr::AesCtr(std::string_view key) : context_(NewCipher(kCtr, key)) {}

void AesCtr::Apply(std::string_view counter, std::string_view data, char* out) {
  Restart(context_, counter, kAesBlock, kEncrypt);
  Update(context_, data, out);
}

AesGcm::AesGcm(std::string_view key) : context_(NewCipher(kGcm, key)) {}

bool AesGcm::Open(std::string_view nonce, std::string_view associated, std::string_view sealed,
                  char* out) {
  if (sealed.size() < kTag) return false;
  std::array<char, kTag> tag{};
  sealed.copy(tag.data(), kTag, sealed.size() - kTag);
  Restart(context_, nonce, kNonce, kDecrypt);
  Update(context_, associated, nullptr);
  Update(context_, sealed.substr(0, sealed.size() - kTag), out);
  Check(Library().cipher_control(context_.get(), kSetTag, kTag, tag.data()) == 1);
  return Finish(context_);
}

std::string AesGcm::Seal(std::string_view nonce, std::string_view associated,
                         std::string_view plain) {
  std::string sealed(plain.size() + kTag, '\0');
  Restart(context_, nonce, kNonce, kEncrypt);
  Update(context_, associated, nullptr);
  Update(context_, plain, sealed.data());
  Check(Finish(context_));
  Check(Library().cipher_control(context_.get(), kGetTag, kTag, &sealed[plain.size()]) == 1);
  return sealed;
}

}  // namespace tfext::crypto
