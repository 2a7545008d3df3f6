// The vectors are those of RFC 1321, FIPS 180 and 197, RFC 2202 and 4231, NIST SP 800-38A, and the
// GCM specification.

#include "kernels/core/crypto/crypto.h"

#include <gtest/gtest.h>

namespace tfext::crypto {
namespace {

std::string Bytes(const std::string& hex) {
  std::string bytes;
  for (size_t i = 0; i < hex.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

TEST(Crypto, Digests) {
  ASSERT_TRUE(Require("A test").ok());
  EXPECT_EQ(Hex(HashOf(Hash::kMd5, "abc").view()), "900150983cd24fb0d6963f7d28e17f72");
  EXPECT_EQ(Hex(HashOf(Hash::kMd5, {}).view()), "d41d8cd98f00b204e9800998ecf8427e");
  EXPECT_EQ(Hex(HashOf(Hash::kSha1, "abc").view()), "a9993e364706816aba3e25717850c26c9cd0d89d");
  EXPECT_EQ(Hex(HashOf(Hash::kSha256, "abc").view()),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Crypto, HmacKeepsItsKey) {
  Hmac sha1(Hash::kSha1, "Jefe");
  Hmac sha256(Hash::kSha256, "Jefe");
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(Hex(sha1.Of({"what do ya want ", "", "for nothing?"}).view()),
              "effcdf6ae5eb2fa2d27416d5f184df9c259a7c79");
    EXPECT_EQ(Hex(sha256.Of({"what do ya want for nothing?"}).view()),
              "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  }
}

TEST(Crypto, Ecb) {
  const std::string key = Bytes("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f");
  const std::string plain = Bytes("00112233445566778899aabbccddeeff");
  std::string out(16, '\0');
  AesEcb(key.substr(0, 16)).Encrypt(plain, out.data());
  EXPECT_EQ(Hex(out), "69c4e0d86a7b0430d8cdb78070b4c55a");
  AesEcb(key).Encrypt(plain, out.data());
  EXPECT_EQ(Hex(out), "8ea2b7ca516745bfeafc49904b496089");
}

TEST(Crypto, CtrRestartsAfterAPartialBlock) {
  const std::string counter = Bytes("f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff");
  const std::string plain = "6bc1bee22e409f96e93d7e117393172aae2d8a57";
  AesCtr short_key(Bytes("2b7e151628aed2a6abf7158809cf4f3c"));
  std::string data = Bytes(plain);
  short_key.Apply(counter, data, data.data());
  EXPECT_EQ(Hex(data), "874d6191b620e3261bef6864990db6ce9806f66b");
  short_key.Apply(counter, data, data.data());
  EXPECT_EQ(Hex(data), plain);
  AesCtr(Bytes("603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4"))
      .Apply(counter, data, data.data());
  EXPECT_EQ(Hex(data), "601ec313775789a5b7a7f504bbf3d228f443e3ca");
}

TEST(Crypto, GcmChecksItsTag) {
  const std::string nonce(12, '\0');
  const std::string plain(16, '\0');
  EXPECT_EQ(Hex(AesGcm(std::string(16, '\0')).Seal(nonce, "", plain)),
            "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf");
  AesGcm cipher(std::string(32, '\0'));
  EXPECT_EQ(Hex(cipher.Seal(nonce, "", plain)),
            "cea7403d4d606b6e074ec5d3baf39d18d0d1c8a799996bf0265b98b5d48ab919");
  const std::string sealed = cipher.Seal(nonce, "header", "hello");
  std::string out(5, '\0');
  EXPECT_FALSE(cipher.Open(nonce, "other", sealed, out.data()));
  EXPECT_FALSE(cipher.Open(nonce, "header", "short", out.data()));
  EXPECT_TRUE(cipher.Open(nonce, "header", sealed, out.data()));
  EXPECT_EQ(out, "hello");
}

}  // namespace
}  // namespace tfext::crypto
