#ifndef KERNELS_CORE_CAPTURE_MEDIA_MEDIA_OPTIONS_H_
#define KERNELS_CORE_CAPTURE_MEDIA_MEDIA_OPTIONS_H_

#include <string>
#include <string_view>

#include "kernels/core/base/options.h"
#include "kernels/core/capture/media/stream_context.h"

namespace tfext::capture {

// Reads the options that the datasets of audio and video share. `description` gets those that
// decide the order of rows, for checkpoints. It holds no key.
MediaOptions ReadMediaOptions(Options& options, std::string* description);

// Fails the options unless FFmpeg can be loaded. `feature` is the subject of the message.
void RequireFfmpeg(std::string_view feature, const MediaOptions& media, Options& options);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_MEDIA_OPTIONS_H_
