#include "kernels/core/capture/media/ffmpeg.h"

#include <dlfcn.h>
#include <glob.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <new>
#include <type_traits>
#include <vector>

namespace tfext::capture {
namespace {

static_assert(offsetof(AvPacket, size) == 32 && offsetof(AvFrame, pts) == 136);

// libavcodec's major versions from FFmpeg 5 to 8. libswscale's is 53 less.
constexpr unsigned kOldest = 59;
constexpr unsigned kNewest = 62;
constexpr unsigned kFfmpeg51 = kOldest << 16U | 37U << 8U;

std::vector<std::string> FilesLike(const std::string& folder, const char* name) {
  std::string pattern;
  for (const char each : folder)
    pattern += each == '/' ? std::string("/") : std::string{'\\', each};
  glob_t found{};
  glob(Cat(pattern, "/", name, "*.so*").c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

void* Open(const std::string& path) { return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL); }

void* OpenIn(const std::string& folder, const char* name) {
  for (const std::string& path : FilesLike(folder, name)) {
    if (void* const library = Open(path)) return library;
  }
  return nullptr;
}

bool Bind(void* codec, void* scale, Ffmpeg* ffmpeg) {
  bool found = codec != nullptr && scale != nullptr;
  const auto find = [&](void* library, const char* name, auto* function) {
    using Function = std::remove_pointer_t<decltype(function)>;
    *function = reinterpret_cast<Function>(found ? dlsym(library, name) : nullptr);
    found = *function != nullptr;
  };
  // libavcodec's handle finds libavutil and libswresample too.
#define TFEXT_FIND(library, name) find(library, #name, &ffmpeg->name)
  TFEXT_FIND(codec, avcodec_version);
  TFEXT_FIND(codec, avcodec_find_decoder_by_name);
  TFEXT_FIND(codec, avcodec_alloc_context3);
  TFEXT_FIND(codec, avcodec_open2);
  TFEXT_FIND(codec, avcodec_send_packet);
  TFEXT_FIND(codec, avcodec_receive_frame);
  TFEXT_FIND(codec, avcodec_free_context);
  TFEXT_FIND(codec, av_packet_alloc);
  TFEXT_FIND(codec, av_new_packet);
  TFEXT_FIND(codec, av_packet_unref);
  TFEXT_FIND(codec, av_packet_free);
  TFEXT_FIND(codec, av_frame_alloc);
  TFEXT_FIND(codec, av_frame_free);
  TFEXT_FIND(codec, av_opt_set);
  TFEXT_FIND(codec, av_opt_get_int);
  TFEXT_FIND(codec, swr_alloc);
  TFEXT_FIND(codec, swr_init);
  TFEXT_FIND(codec, swr_convert);
  TFEXT_FIND(codec, swr_free);
  TFEXT_FIND(scale, sws_alloc_context);
  TFEXT_FIND(scale, sws_init_context);
  TFEXT_FIND(scale, sws_getCoefficients);
  TFEXT_FIND(scale, sws_setColorspaceDetails);
  TFEXT_FIND(scale, sws_scale);
  TFEXT_FIND(scale, sws_freeContext);
#undef TFEXT_FIND
  return found && ffmpeg->avcodec_version() >= kFfmpeg51 &&
         ffmpeg->avcodec_version() >> 16U <= kNewest;
}

bool BindIn(const std::string& folder, Ffmpeg* ffmpeg) {
  if (folder.empty()) return false;
  // Before PyAV 18, its libraries find each other only once they are loaded.
  std::vector<std::string> left = FilesLike(folder, "lib");
  for (size_t before = SIZE_MAX; left.size() < before && OpenIn(folder, "libavcodec") == nullptr;) {
    before = left.size();
    left.erase(std::remove_if(left.begin(), left.end(), Open), left.end());
  }
  return Bind(OpenIn(folder, "libavcodec"), OpenIn(folder, "libswscale"), ffmpeg);
}

bool BindOnSystem(Ffmpeg* ffmpeg) {
  for (unsigned major = kNewest; major >= kOldest; --major) {
    void* const codec = Open(Cat("libavcodec.so.", major));
    if (Bind(codec, Open(Cat("libswscale.so.", major - 53)), ffmpeg)) return true;
  }
  return false;
}

template <typename T>
T* Allocated(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc();
  return pointer;
}

}  // namespace

Status Ffmpeg::Load(const std::string& folder, const Ffmpeg** ffmpeg) {
  static std::mutex mutex;
  static Ffmpeg functions;
  static bool is_loaded = false;
  const std::lock_guard lock(mutex);
  const char* const named = std::getenv("TFE_FFMPEG");
  const bool is_named = named != nullptr && *named != '\0';
  if (!is_loaded) {
    is_loaded = is_named ? BindIn(named, &functions)
                         : BindIn(folder, &functions) || BindOnSystem(&functions);
  }
  *ffmpeg = is_loaded ? &functions : nullptr;
  if (is_loaded) return {};
  return FailedPrecondition("needs FFmpeg 5.1 to 8",
                            is_named ? ", and the folder that TFE_FFMPEG names lacks it" : "",
                            ": pip install 'tensorflow-ext[media]'");
}

Decoder::Decoder(const Ffmpeg& ffmpeg, Codec codec, const Settings& settings) : ffmpeg_(ffmpeg) {
  const void* const decoder = ffmpeg.avcodec_find_decoder_by_name(FactsOf(codec).decoder);
  if (decoder == nullptr) return;
  context_ = Allocated(ffmpeg.avcodec_alloc_context3(decoder));
  // Damage is ours to report. FFmpeg's global log level would silence PyAV too.
  ffmpeg.av_opt_set(context_, "log_level_offset", "64", 0);
  for (const auto& [name, value] : settings)
    ffmpeg.av_opt_set(context_, name.c_str(), value.c_str(), 0);
  is_open_ = ffmpeg.avcodec_open2(context_, decoder, nullptr) == 0;
}

Decoder::~Decoder() {
  ffmpeg_.av_packet_free(&packet_);
  ffmpeg_.avcodec_free_context(&context_);
}

void Decoder::Send(std::string_view bytes, int64_t pts) {
  if (!is_open_ || bytes.empty()) return;
  if (packet_ == nullptr) packet_ = Allocated(ffmpeg_.av_packet_alloc());
  if (ffmpeg_.av_new_packet(packet_, static_cast<int>(bytes.size())) != 0) throw std::bad_alloc();
  bytes.copy(packet_->data, bytes.size());
  packet_->pts = pts;
  ffmpeg_.avcodec_send_packet(context_, packet_);
  ffmpeg_.av_packet_unref(packet_);
}

void Decoder::Drain() {
  if (is_open_) ffmpeg_.avcodec_send_packet(context_, nullptr);
}

Decoder::Frame Decoder::Receive() {
  if (!is_open_) return nullptr;
  if (frame_.use_count() != 1) {
    frame_.reset(Allocated(ffmpeg_.av_frame_alloc()),
                 [free = ffmpeg_.av_frame_free](AvFrame* frame) { free(&frame); });
  }
  return ffmpeg_.avcodec_receive_frame(context_, frame_.get()) == 0 ? frame_ : nullptr;
}

int64_t Decoder::Setting(const char* name) const {
  int64_t value = 0;
  ffmpeg_.av_opt_get_int(context_, name, 0, &value);
  return value;
}

const Ffmpeg* Codecs::ffmpeg() {
  if (ffmpeg_ == nullptr && status_.ok()) status_ = Ffmpeg::Load(folder_, &ffmpeg_);
  return ffmpeg_;
}

const std::string& Codecs::Obstacle(Codec codec) {
  const auto [entry, is_new] = obstacles_.try_emplace(codec);
  const char* const decoder = FactsOf(codec).decoder;
  if (!is_new || decoder == nullptr) return entry->second;
  if (ffmpeg() == nullptr) {
    entry->second = "which " + status_.message();
  } else if (ffmpeg_->avcodec_find_decoder_by_name(decoder) == nullptr) {
    entry->second =
        Cat("and this FFmpeg lacks the decoder ", decoder, ": pip install 'tensorflow-ext[media]'");
  }
  return entry->second;
}

}  // namespace tfext::capture
