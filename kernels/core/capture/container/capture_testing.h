#ifndef KERNELS_CORE_CAPTURE_CONTAINER_CAPTURE_TESTING_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_CAPTURE_TESTING_H_

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "kernels/core/capture/container/capture_reader.h"
#include "kernels/core/testing/memory_files.h"

namespace tfext::capture {

inline std::string Words(std::initializer_list<size_t> words) {
  std::string bytes;
  for (const size_t word : words) Append(static_cast<uint32_t>(word), &bytes);
  return bytes;
}

inline std::string PcapOf(const std::vector<std::string>& packets) {
  std::string file = Words({0xa1b2c3d4, 0x40002, 0, 0, 65535, 1});
  for (const std::string& data : packets) {
    file += Words({1700000000, 5, data.size(), data.size()}) + data;
  }
  return file;
}

inline std::string SnoopOf(const std::vector<std::string>& packets) {
  const auto big = [](size_t word) { return __builtin_bswap32(static_cast<uint32_t>(word)); };
  std::string file = std::string("snoop\0\0\0", 8) + Words({big(2), big(4)});
  for (std::string data : packets) {
    const size_t length = data.size();
    data.resize((length + 3) / 4 * 4);
    file += Words({big(length), big(length), big(24 + data.size()), 0, big(1700000000), 0}) + data;
  }
  return file;
}

// `trailer` follows each packet, and has to suit the minor version.
inline std::string NetmonOf(const std::vector<std::string>& packets, size_t minor = 0,
                            const std::string& trailer = "") {
  std::string records;
  std::string table;
  for (const std::string& data : packets) {
    table += Words({128 + records.size()});
    records.append(Words({records.size(), 0, data.size(), data.size()}))
        .append(data)
        .append(trailer);
  }
  std::string header = "GMBU" + Words({0x10200 | minor, 0xb07e7, 0xe0002, 0xd0016, 20,
                                       128 + records.size(), table.size()});
  header.resize(128);
  return header + records + table;
}

inline std::string BlockOf(size_t type, std::string body) {
  body.resize((body.size() + 3) / 4 * 4);
  return Words({type, body.size() + 12}) + body + Words({body.size() + 12});
}

inline std::string PcapngOf(const std::vector<std::string>& packets) {
  std::string file = BlockOf(0x0a0d0d0a, Words({0x1a2b3c4d, 1, 0, 0})) +
                     BlockOf(1, Words({1, 0, 0x10009, 9, 0x8000e, 3, 0, 0}));
  for (const std::string& data : packets) {
    file += BlockOf(6, Words({0, 1, 2, data.size(), data.size()}) + data);
  }
  return file;
}

// Each packet's bytes, and "!" for each fault. With `resumes`, a new reader takes over after each.
inline std::vector<std::string> ReadCapture(const std::string& content, bool resumes = false) {
  const MemoryFiles files(content);
  auto reader = std::make_unique<CaptureReader>();
  if (!reader->Open(files, "f").ok()) return {"!"};
  std::vector<std::string> results;
  Packet packet;
  Status fault;
  for (Step step; (step = reader->Next(&packet, &fault)) != Step::kEnd;) {
    results.emplace_back(step == Step::kItem ? packet.data : "!");
    static_cast<void>(packet.time.Nanoseconds());
    if (!resumes) continue;
    std::string state;
    reader->Save(&state);
    Cursor cursor(state);
    reader = std::make_unique<CaptureReader>();
    if (!reader->Open(files, "f").ok() || !reader->Restore(&cursor).ok()) return {};
  }
  return results;
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_CAPTURE_TESTING_H_
