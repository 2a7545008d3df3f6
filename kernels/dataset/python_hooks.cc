#include "kernels/dataset/python_hooks.h"

#include <future>
#include <mutex>
#include <shared_mutex>

namespace tfext {
namespace {

struct PictureAnswer {
  Picture* picture;
  // Stays if KeyboardInterrupt ends the hook.
  Status status{Code::kCancelled, "decoding was interrupted"};
};

struct Hooks {
  // Is shared during a call, so that Python can wait for all calls before it shuts down.
  std::shared_mutex mutex;
  void (*decode_picture)(const char* file, size_t size, PictureAnswer* answer) = nullptr;
  bool (*interrupt_ends_wait)() = nullptr;
};

Hooks& TheHooks() {
  // Never destroyed: reading threads may outlive main().
  static auto* const hooks = new Hooks;
  return *hooks;
}

}  // namespace

Status DecodeWithPillow(std::string_view file, Picture* picture) {
  const std::shared_lock lock(TheHooks().mutex);
  if (TheHooks().decode_picture == nullptr)
    return DataLoss("this process has no Python for Pillow");
  PictureAnswer answer{picture};
  TheHooks().decode_picture(file.data(), file.size(), &answer);
  return answer.status;
}

bool InterruptEndsWait() {
  const std::shared_lock lock(TheHooks().mutex);
  if (TheHooks().interrupt_ends_wait == nullptr) return true;
  // On the main thread, Python would run the signal's handler inside the hook, and lose what it
  // raises.
  return std::async(std::launch::async, TheHooks().interrupt_ends_wait).get();
}

#pragma GCC visibility push(default)

extern "C" void TfExtSetHooks(void* decode_picture, void* interrupt_ends_wait) {
  Hooks& hooks = TheHooks();
  const std::lock_guard lock(hooks.mutex);
  hooks.decode_picture = reinterpret_cast<decltype(hooks.decode_picture)>(decode_picture);
  hooks.interrupt_ends_wait =
      reinterpret_cast<decltype(hooks.interrupt_ends_wait)>(interrupt_ends_wait);
}

// `bytes` are the pixels, or with a `code` the message.
extern "C" void TfExtAnswerPicture(void* asked, int code, int64_t height, int64_t width,
                                   const char* bytes, size_t size) {
  auto* const answer = static_cast<PictureAnswer*>(asked);
  answer->status = WithoutThrowing([&]() -> Status {
    if (code != 0) return {static_cast<Code>(code), {bytes, size}};
    *answer->picture = {height, width, {bytes, size}};
    return {};
  });
}

#pragma GCC visibility pop

}  // namespace tfext
