#ifndef KERNELS_CORE_TEXT_INPUT_TEXT_INPUT_H_
#define KERNELS_CORE_TEXT_INPUT_TEXT_INPUT_H_

#include <iconv.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/core/base/status.h"
#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"

namespace tfext::text {

// A text file as UTF-8 without a byte-order mark, seen through a window like InputStream's.
// What cannot be decoded becomes the byte 0xff, which is never UTF-8, so it spoils one row only.
class TextInput {
 public:
  // How many of its first bytes say what a file is.
  static constexpr size_t kHeadSize = 256;

  TextInput() = default;
  TextInput(const TextInput&) = delete;
  TextInput& operator=(const TextInput&) = delete;
  ~TextInput();

  // `encoding` is iconv's name, or empty to leave the bytes as they are. A byte-order mark wins
  // over it, and UTF-16 is recognised even without one.
  Status Open(const io::FileSystem& files, const std::string& path, const std::string& encoding,
              io::Progress progress);
  // For a file that is a part of plain text, whose first bytes mean nothing special.
  Status OpenPart(const io::FileSystem& files, io::Progress progress);

  void DecompressAheadOn(const Workers& workers) { stream_.DecompressAheadOn(workers); }

  bool Ensure(size_t size) { return decodes() ? Decode(size) : stream_.Ensure(size); }
  std::string_view view() const {
    return decodes() ? std::string_view(text_).substr(begin_) : stream_.view();
  }
  void Consume(size_t size);
  bool Skip(uint64_t size);
  // As InputStream's, with an offset of stream().
  bool AbandonsSearch(uint64_t start);

  // Counts bytes of UTF-8.
  uint64_t offset() const { return offset_; }
  // Why the text ended early, if it did.
  const Status& status() const { return stream_.status(); }

  // The first bytes, by which a checkpoint recognises the file.
  const std::string& head() const { return head_; }
  const io::InputStream& stream() const { return stream_; }

 private:
  bool decodes() const { return unit_ > 0; }
  bool Decode(size_t size);

  io::InputStream stream_;
  std::string head_;
  uint64_t offset_ = 0;

  iconv_t decoder_ = {};
  // Bytes in a code unit, if there is a decoder.
  size_t unit_ = 0;
  std::string text_;
  size_t begin_ = 0;
};

// Whether a file with that head is neither compressed nor decoded, so that reading can start
// anywhere.
bool IsPlainText(std::string_view head, const std::string& encoding);

// Whether TextInput can read that encoding.
bool IsKnownEncoding(const std::string& encoding);

// For paths.h: accepts the usual names of text data, other than a read-me or a licence.
bool IsNamedLikeText(const io::FileSystem& files, const std::string& path);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_TEXT_INPUT_H_
