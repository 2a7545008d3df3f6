#include "kernels/core/capture/container/packet_filter.h"

#include <dlfcn.h>
#include <sys/time.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "kernels/core/base/bytes.h"

namespace tfext::capture {
namespace {

// The parts of libpcap's ABI that we use, so that building needs no headers.
struct BpfProgram {
  unsigned length;
  void* instructions;
};

struct PcapHeader {
  timeval time;
  uint32_t captured_length;
  uint32_t wire_length;
};

struct Libpcap {
  void* (*fopen_offline)(FILE*, char*);
  int (*compile)(void*, BpfProgram*, const char*, int, uint32_t);
  const char* (*geterr)(void*);
  void (*close)(void*);
  int (*offline_filter)(const BpfProgram*, const PcapHeader*, const char*);
  void (*freecode)(BpfProgram*);
};

template <typename Function>
bool Find(void* library, const char* name, Function* function) {
  *function = reinterpret_cast<Function>(dlsym(library, name));
  return *function != nullptr;
}

// Guards loading, and compiling, which old releases of libpcap do in global variables.
std::mutex libpcap_mutex;
Libpcap libpcap;

Status LoadLibpcap() {
  static bool loaded = false;
  if (loaded) return {};
  std::vector<const char*> names = {"libpcap.so.1", "libpcap.so.0.8", "libpcap.so"};
  if (const char* named = std::getenv("TFE_LIBPCAP"); named != nullptr && *named != '\0') {
    names = {named};
  }
  for (const char* name : names) {
    void* const library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    loaded = library != nullptr && Find(library, "pcap_fopen_offline", &libpcap.fopen_offline) &&
             Find(library, "pcap_compile", &libpcap.compile) &&
             Find(library, "pcap_geterr", &libpcap.geterr) &&
             Find(library, "pcap_close", &libpcap.close) &&
             Find(library, "pcap_offline_filter", &libpcap.offline_filter) &&
             Find(library, "pcap_freecode", &libpcap.freecode);
    if (loaded) return {};
  }
  return FailedPrecondition("filter= needs libpcap, and ", names[0], " could not be loaded.",
                            " Install it (apt install libpcap0.8, or dnf install libpcap), or set",
                            " TFE_LIBPCAP to its path");
}

// libpcap compiles for a file otherwise than for a device: it knows LINKTYPE numbers, and every
// system's number for IPv6 on loopback. So it gets an empty file of the link type.
std::string EmptyCapture(int32_t link_type, bool big_endian) {
  std::string file;
  for (const uint32_t word : {0xa1b2c3d4U, big_endian ? 0x20004U : 0x40002U, 0U, 0U, 262144U,
                              static_cast<uint32_t>(link_type)}) {
    Append(big_endian ? __builtin_bswap32(word) : word, &file);
  }
  return file;
}

}  // namespace

class PacketFilter::Program {
 public:
  Program(const std::string& expression, int32_t link_type, bool big_endian)
      : status_(Compile(expression, EmptyCapture(link_type, big_endian))) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() {
    if (status_.ok()) libpcap.freecode(&code_);
  }

  const Status& status() const { return status_; }

  bool Matches(const Packet& packet) const {
    const PcapHeader header{{}, static_cast<uint32_t>(packet.data.size()), packet.wire_length};
    return libpcap.offline_filter(&code_, &header, packet.data.data()) != 0;
  }

 private:
  Status Compile(const std::string& expression, std::string capture) {
    const std::lock_guard lock(libpcap_mutex);
    TFEXT_RETURN_IF_ERROR(LoadLibpcap());
    FILE* const file = fmemopen(capture.data(), capture.size(), "rb");
    if (file == nullptr) return SystemError("filter");
    char error[256] = "";
    void* const handle = libpcap.fopen_offline(file, error);
    if (handle == nullptr) {
      std::fclose(file);
      return InvalidArgument(&error[0]);
    }
    // A file does not state its network. With this mask, which tcpdump uses for files too,
    // "ip broadcast" means 255.255.255.255 and 0.0.0.0.
    constexpr uint32_t kNetmask = 0;
    // The optimiser refuses an expression that can match nothing, such as "arp" on raw IP.
    const bool compiled = libpcap.compile(handle, &code_, expression.c_str(), 1, kNetmask) == 0 ||
                          libpcap.compile(handle, &code_, expression.c_str(), 0, kNetmask) == 0;
    Status status = compiled ? Status() : InvalidArgument(libpcap.geterr(handle));
    libpcap.close(handle);
    return status;
  }

  BpfProgram code_{};
  Status status_;
};

PacketFilter::PacketFilter(std::string expression) : expression_(std::move(expression)) {}

PacketFilter::~PacketFilter() = default;

const PacketFilter::Program& PacketFilter::ProgramFor(int32_t link_type, bool big_endian) {
  std::unique_ptr<Program>& program = programs_[{link_type, big_endian}];
  if (program == nullptr) program = std::make_unique<Program>(expression_, link_type, big_endian);
  return *program;
}

Status PacketFilter::Check() {
  // Ethernet, radiotap, Linux's cooked forms (the second has "ifindex") and pf's log.
  for (const int32_t link_type : {1, 127, 113, 276, 117}) {
    if (ProgramFor(link_type, false).status().ok()) return {};
  }
  const Status& status = ProgramFor(1, false).status();
  if (status.code() != Code::kInvalidArgument) return status;
  return status.Within("filter ", Quoted(expression_), " is not a valid tcpdump expression: ");
}

Status PacketFilter::Matches(const Packet& packet, bool* matches) {
  // Only the NULL link has a field in the writer's byte order.
  const bool big_endian = packet.link_type == 0 && StartsWith(packet.data, {"\0\0", 2});
  const Program& program = ProgramFor(packet.link_type, big_endian);
  if (!program.status().ok()) {
    return program.status().Within("filter ", Quoted(expression_), " cannot run on link type ",
                                   packet.link_type, ": ");
  }
  *matches = program.Matches(packet);
  return {};
}

}  // namespace tfext::capture
