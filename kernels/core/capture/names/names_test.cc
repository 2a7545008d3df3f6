#include <gtest/gtest.h>

#include <random>

#include "kernels/core/capture/names/client_hello.h"
#include "kernels/core/capture/names/names_testing.h"

namespace tfext::capture {
namespace {

// Appendix A.1 of RFC 9001 and of RFC 9369.
TEST(Quic, DerivesTheKeysOfTheSpecifications) {
  const QuicKeys first(1, Hex("8394c8f03e515708"));
  EXPECT_EQ(first.key, Hex("1f369613dd76d5467730efcbe3b1a22d"));
  EXPECT_EQ(first.nonce, Hex("fa044b2f42a3fd3b46fb255c"));
  EXPECT_EQ(first.header_key, Hex("9f50449e04a0e810283a1e9933adedd2"));
  const QuicKeys second(0x6b3343cf, Hex("8394c8f03e515708"));
  EXPECT_EQ(second.key, Hex("8b1a0bc121284290a29e0971b5cd045d"));
  EXPECT_EQ(second.nonce, Hex("91f73e2351d8fa91660e909f"));
  EXPECT_EQ(second.header_key, Hex("45b95e15235d6f45a6b19cbcb0294ba9"));
}

TEST(ClientHello, IsIncompleteUntilItsLastByte) {
  const std::string record = RecordOf(HelloFor("a.example"));
  ClientHello hello;
  for (size_t size = 0; size < record.size(); ++size) {
    EXPECT_EQ(ReadHelloRecords(record.substr(0, size), &hello), Message::kIncomplete) << size;
  }
  ASSERT_EQ(ReadHelloRecords(record, &hello), Message::kWhole);
  EXPECT_EQ(hello.server_name, "a.example");
  EXPECT_EQ(Ja4(hello, 't').substr(0, 10), "t13d0206h2");
}

TEST(Pieces, KeepTheFirstCopyOfEachByte) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Pieces pieces;
    std::string model(80, '\0');
    for (char fill = 'a'; fill <= 'z'; ++fill) {
      const size_t at = random() % 60;
      const size_t size = random() % 12;
      pieces.Add(static_cast<int32_t>(at) - 30, std::string(size, fill));
      for (size_t i = at; i < at + size; ++i) model[i] = model[i] == 0 ? fill : model[i];
      const size_t from = random() % 60;
      ASSERT_EQ(pieces.From(static_cast<int32_t>(from) - 30), &model[from]);
    }
  }
}

TEST(Pieces, StopAtTheirLimit) {
  Pieces pieces;
  for (int32_t i = 0; i < 2000; ++i) pieces.Add(i * 100, std::string(50, 'x'));
  EXPECT_LE(pieces.size(), kMaxMessageBytes + 100);
}

}  // namespace
}  // namespace tfext::capture
