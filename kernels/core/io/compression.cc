// Recognises and names the compressions. decompressor.cc decodes them.

#include <cstdint>

#include "kernels/core/base/bytes.h"
#include "kernels/core/io/decompressor.h"

namespace tfext::io {
namespace {

using namespace std::string_view_literals;

constexpr uint32_t kLz4Magic = 0x184d2204;

// Whether `head` starts with `magic` as far as it goes.
bool Agrees(std::string_view head, std::string_view magic) {
  return StartsWith(head, magic.substr(0, head.size()));
}

// Text can start with "BZh1", so the mark of the first block, or of the end, counts too.
bool IsBzip2(std::string_view head) {
  if (head.size() < 4 || !StartsWith(head, "BZh") || head[3] < '1' || head[3] > '9') return false;
  return Agrees(head.substr(4), "1AY&SY") || Agrees(head.substr(4), "\x17\x72\x45\x38\x50\x90");
}

// A big-endian size, then Snappy data: its unpacked size as a varint, and a literal.
bool IsSnappyBlock(std::string_view head) {
  constexpr uint32_t kLargestBlock = uint32_t{1} << 20U;
  Cursor cursor(head, /*big_endian=*/true);
  const auto packed = cursor.Read<uint32_t>();
  uint32_t unpacked = 0;
  unsigned byte = 0x80;
  for (unsigned shift = 0; shift < 21 && byte >= 0x80; shift += 7) {
    byte = cursor.Read<uint8_t>();
    unpacked |= (byte & 0x7fU) << shift;
  }
  const bool is_literal = (cursor.Read<uint8_t>() & 3U) == 0;
  // Snappy shrinks data to a 22nd at best, and grows it by a sixth at worst.
  return cursor.ok() && byte < 0x80 && is_literal && unpacked > 0 && unpacked <= kLargestBlock &&
         packed > unpacked / 22 && packed <= 32 + unpacked + unpacked / 6;
}

// The framing format, TensorFlow's blocks, or Hadoop's, which have one more size in front.
bool IsSnappy(std::string_view head) {
  return StartsWith(head, "\xff\x06\0\0sNaPpY"sv) || IsSnappyBlock(head) ||
         (head.size() > 4 && head[0] == 0 && IsSnappyBlock(head.substr(4)));
}

}  // namespace

const char* CompressionName(Compression compression) {
  constexpr const char* kNames[] = {"none", "gzip",  "zlib",       "zstd",  "lz4",
                                    "xz",   "bzip2", "legacy lz4", "Snappy"};
  return kNames[static_cast<int>(compression)];
}

Compression SniffCompression(std::string_view head) {
  if (StartsWith(head, "\x1f\x8b")) return Compression::kGzip;
  Cursor cursor(head);
  const auto magic = cursor.Read<uint32_t>();
  if (magic == 0xfd2fb528) return Compression::kZstd;
  if (magic == kLz4Magic) return Compression::kLz4;
  if (magic == 0x184c2102) return Compression::kLegacyLz4;
  if (magic >> 4U == 0x184d2a5) {  // A skippable frame, which zstd and lz4 have in common.
    cursor.Take(cursor.Read<uint32_t>());
    return cursor.Read<uint32_t>() == kLz4Magic ? Compression::kLz4 : Compression::kZstd;
  }
  if (head.size() >= 4 && Agrees(head, "\xfd\x37zXZ\0"sv)) return Compression::kXz;
  if (IsBzip2(head)) return Compression::kBzip2;
  if (IsSnappy(head)) return Compression::kSnappy;
  // RFC 1950: method 8, a window of at most 32 KiB, no dictionary, and a multiple of 31.
  const auto header = Cursor(head, /*big_endian=*/true).Read<uint16_t>();
  return (header & 0x8f20U) == 0x0800 && header % 31 == 0 ? Compression::kZlib : Compression::kNone;
}

}  // namespace tfext::io
