// FFmpeg's libraries, loaded when they are first needed. Only the parts of their ABI that are the
// same from FFmpeg 5.1 to 8 are used, so building needs no headers. All else is set by name.

#ifndef KERNELS_CORE_CAPTURE_MEDIA_FFMPEG_H_
#define KERNELS_CORE_CAPTURE_MEDIA_FFMPEG_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "kernels/core/base/status.h"
#include "kernels/core/capture/media/payload_format.h"

namespace tfext::capture {

// The fronts of AVPacket and AVFrame.
struct AvPacket {
  void* buffer;
  int64_t pts;
  int64_t dts;
  char* data;
  int size;
};

struct AvFrame {
  uint8_t* data[8];
  int linesize[8];
  uint8_t** extended_data;
  int width;
  int height;
  int samples;
  int format;
  int unused[4];
  int64_t pts;
};

struct Ffmpeg {
  // Looks in the folder that TFE_FFMPEG names if it is set, and else in `folder` and on the system.
  static Status Load(const std::string& folder, const Ffmpeg** ffmpeg);

  unsigned (*avcodec_version)();
  const void* (*avcodec_find_decoder_by_name)(const char*);
  void* (*avcodec_alloc_context3)(const void*);
  int (*avcodec_open2)(void*, const void*, void*);
  int (*avcodec_send_packet)(void*, const AvPacket*);
  int (*avcodec_receive_frame)(void*, AvFrame*);
  void (*avcodec_free_context)(void**);
  AvPacket* (*av_packet_alloc)();
  int (*av_new_packet)(AvPacket*, int);
  void (*av_packet_unref)(AvPacket*);
  void (*av_packet_free)(AvPacket**);
  AvFrame* (*av_frame_alloc)();
  void (*av_frame_free)(AvFrame**);
  int (*av_opt_set)(void*, const char*, const char*, int);
  int (*av_opt_get_int)(void*, const char*, int, int64_t*);
  void* (*swr_alloc)();
  int (*swr_init)(void*);
  int (*swr_convert)(void*, int16_t**, int, const int16_t**, int);
  void (*swr_free)(void**);
  void* (*sws_alloc_context)();
  int (*sws_init_context)(void*, void*, void*);
  const int* (*sws_getCoefficients)(int);
  int (*sws_setColorspaceDetails)(void*, const int*, int, const int*, int, int, int, int);
  int (*sws_scale)(void*, uint8_t* const*, const int*, int, int, uint8_t* const*, const int*);
  void (*sws_freeContext)(void*);
};

// One of FFmpeg's decoders. It throws std::bad_alloc without memory.
class Decoder {
 public:
  using Settings = std::map<std::string, std::string>;
  using Frame = std::shared_ptr<AvFrame>;

  Decoder(const Ffmpeg& ffmpeg, Codec codec, const Settings& settings);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  // A packet that is refused gives no frame.
  void Send(std::string_view bytes, int64_t pts);
  // Asks for the frames that are held back. Nothing can be sent afterwards.
  void Drain();
  // Null if there is none. A frame stays valid while it is held.
  Frame Receive();
  int64_t Setting(const char* name) const;

 private:
  const Ffmpeg& ffmpeg_;
  void* context_ = nullptr;
  AvPacket* packet_ = nullptr;
  Frame frame_;
  bool is_open_ = false;
};

// A pass's way to FFmpeg. It remembers what is missing.
class Codecs {
 public:
  explicit Codecs(std::string folder) : folder_(std::move(folder)) {}

  // Null without FFmpeg.
  const Ffmpeg* ffmpeg();
  // Why a codec cannot be decoded, as the end of a sentence. Empty if it can.
  const std::string& Obstacle(Codec codec);

 private:
  std::string folder_;
  const Ffmpeg* ffmpeg_ = nullptr;
  Status status_;
  std::map<Codec, std::string> obstacles_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_FFMPEG_H_
