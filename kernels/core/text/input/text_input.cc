#include "kernels/core/text/input/text_input.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "kernels/core/base/bytes.h"

namespace tfext::text {
namespace {

using namespace std::string_view_literals;

// Text such as "x^2" or "HK," passes zlib's check of two bytes. No writer starts like that.
bool IsUncompressed(std::string_view head) {
  return io::SniffCompression(head) == io::Compression::kZlib && !StartsWith(head, "x\x01") &&
         !StartsWith(head, "x\x9c") && !StartsWith(head, "x\xda");
}

const char* ForeignFormat(std::string_view head) {
  constexpr std::pair<std::string_view, const char*> kMagic[] = {
      {"PK\x03\x04", "a zip archive or an Excel workbook"},
      {"\xd0\xcf\x11\xe0", "an Excel workbook"},
      {"PAR1\x15", "Parquet"},
  };
  for (const auto& [magic, name] : kMagic) {
    if (StartsWith(head, magic)) return name;
  }
  return nullptr;
}

// Returns the encoding that the first bytes show, or else `given`, and the size of a mark.
std::pair<std::string, size_t> Recognize(std::string_view head, const std::string& given) {
  constexpr std::pair<std::string_view, const char*> kMarks[] = {
      {"\xef\xbb\xbf", ""},     {"\xff\xfe\0\0"sv, "UTF-32LE"}, {"\0\0\xfe\xff"sv, "UTF-32BE"},
      {"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"},
  };
  for (const auto& [mark, name] : kMarks) {
    if (StartsWith(head, mark)) return {name, mark.size()};
  }
  if (!given.empty() && given != "UTF-16") return {given, 0};
  // Half of each ASCII character is zero in UTF-16.
  size_t zeros[2] = {};
  for (size_t i = 0; i < head.size(); ++i) zeros[i % 2] += head[i] == '\0' ? 1 : 0;
  const auto [fewer, more] = std::minmax(zeros[0], zeros[1]);
  if (given.empty() && (more < 2 || more * 8 < head.size() || fewer * 4 > more)) return {"", 0};
  return {zeros[0] > zeros[1] ? "UTF-16BE" : "UTF-16LE", 0};
}

bool OpenDecoder(const std::string& encoding, iconv_t* decoder) {
  *decoder = iconv_open("UTF-8", encoding.c_str());
  return reinterpret_cast<intptr_t>(*decoder) != -1;
}

}  // namespace

TextInput::~TextInput() {
  if (decodes()) iconv_close(decoder_);
}

Status TextInput::Open(const io::FileSystem& files, const std::string& path,
                       const std::string& encoding, io::Progress progress) {
  TFEXT_RETURN_IF_ERROR(stream_.Open(files, path, IsUncompressed, std::move(progress)));
  stream_.Ensure(kHeadSize);
  const std::string_view head = stream_.view().substr(0, kHeadSize);
  head_ = head;
  if (const char* format = ForeignFormat(head)) {
    return InvalidArgument(path, ": the file is ", format, ", not plain or compressed text");
  }
  const auto [name, mark] = Recognize(head, encoding);
  stream_.Consume(mark);
  if (name.empty()) return {};
  if (!OpenDecoder(name, &decoder_)) {
    return InvalidArgument(path, ": this system's iconv cannot decode ", name);
  }
  unit_ = StartsWith(name, "UTF-32") ? 4 : StartsWith(name, "UTF-16") ? 2 : 1;
  return {};
}

Status TextInput::OpenPart(const io::FileSystem& files, io::Progress progress) {
  return stream_.Open(files, "", [](std::string_view) { return true; }, std::move(progress));
}

bool TextInput::Decode(size_t size) {
  // Longer than any character or escape sequence.
  constexpr size_t kLookAhead = 16;
  constexpr size_t kStep = size_t{4} << 10U;
  while (text_.size() - begin_ < size) {
    const bool last = !stream_.Ensure(kLookAhead);
    text_.erase(0, std::exchange(begin_, 0));
    const size_t offered = std::min(stream_.available(), kStep);
    const size_t held = text_.size();
    text_.resize(held + 4 * offered + kLookAhead);
    // iconv does not write to its input. Without any, it gives up a character that it held back.
    char* in = offered == 0 ? nullptr : const_cast<char*>(stream_.data());
    size_t unread = offered;
    char* out = &text_[held];
    size_t room = text_.size() - held;
    const int error =
        iconv(decoder_, &in, &unread, &out, &room) == static_cast<size_t>(-1) ? errno : 0;
    text_.resize(text_.size() - room);
    if (offered == 0) break;
    if (error == EILSEQ || (error == EINVAL && (last || unread == offered))) {
      text_ += '\xff';
      unread -= std::min(unread, unit_);
    }
    stream_.Consume(offered - unread);
  }
  return text_.size() - begin_ >= size;
}

void TextInput::Consume(size_t size) {
  offset_ += size;
  if (decodes()) {
    begin_ += size;
  } else {
    stream_.Consume(size);
  }
}

bool TextInput::Skip(uint64_t size) {
  const uint64_t target = offset_ + size;
  if (!decodes()) {
    offset_ = target;
    return stream_.Skip(size);
  }
  while (offset_ < target && Ensure(1))
    Consume(std::min<uint64_t>(view().size(), target - offset_));
  return offset_ == target;
}

bool TextInput::AbandonsSearch(uint64_t start) {
  if (!stream_.AbandonsSearch(start)) return false;
  Consume(view().size());
  return true;
}

bool IsPlainText(std::string_view head, const std::string& encoding) {
  return (io::SniffCompression(head) == io::Compression::kNone || IsUncompressed(head)) &&
         ForeignFormat(head) == nullptr && Recognize(head, encoding).first.empty();
}

bool IsKnownEncoding(const std::string& encoding) {
  iconv_t decoder = {};
  return OpenDecoder(encoding, &decoder) && iconv_close(decoder) == 0;
}

bool IsNamedLikeText(const io::FileSystem&, const std::string& path) {
  const std::string name = io::BaseName(path);
  if (EndsWith(name, ".csv") || EndsWith(name, ".tsv")) return true;
  return (EndsWith(name, ".txt") || EndsWith(name, ".log")) && !StartsWith(name, "README") &&
         !StartsWith(name, "LICENSE");
}

}  // namespace tfext::text
