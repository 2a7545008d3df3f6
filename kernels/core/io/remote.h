// Files in object stores and on web servers. Whoever hosts the core supplies the client, as one C
// function: tensorflow_ext/_src/remote/client.py. It is the same for both edges.

#ifndef KERNELS_CORE_IO_REMOTE_H_
#define KERNELS_CORE_IO_REMOTE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "kernels/core/base/parallel.h"
#include "kernels/core/io/file.h"

namespace tfext::io {

// How many requests a reader has under way at once, to hide their latency.
constexpr int kRequestsAtOnce = 64;

// Whether reading the path means requests over a network.
bool IsRemote(const std::string& path);

// Sends remote paths to the client, and others to `rest`, as it does those that the client
// declines. `store` tells the client which of the user's settings to use. The result lives for
// ever.
const FileSystem& WithRemoteFiles(const FileSystem& rest, const std::string& store);

struct RemoteRequest {
  // "kind", "open", "read", "glob" or "list".
  const char* verb;
  const char* store;
  const char* url;
  // For "read": what "open" answered, and the range.
  const char* version;
  uint64_t offset;
  uint64_t size;
  // To be called once, with the answer or with an errno and a message.
  void (*reply)(void* to, int error_number, const char* bytes, size_t size);
  void* to;
};

// Null makes all further requests fail, for a host that is shutting down.
void SetRemoteClient(void (*client)(const RemoteRequest* request));

// While it exists, this thread stops waiting for a request as soon as `*abandoned` is set. It also
// leaves the client to other threads. That matters because the client is Python, whose garbage
// collector can run on any thread, and destroy the very iterator that waits.
class AbandonableRequests {
 public:
  explicit AbandonableRequests(const std::atomic<bool>* abandoned);
  AbandonableRequests(const AbandonableRequests&) = delete;
  AbandonableRequests& operator=(const AbandonableRequests&) = delete;
  ~AbandonableRequests();

  // Returns workers whose tasks are as abandonable as the thread that schedules them.
  static Workers PassedOnTo(Workers workers);

 private:
  const std::atomic<bool>* before_;
};

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_REMOTE_H_
