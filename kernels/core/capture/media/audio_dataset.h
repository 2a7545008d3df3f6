#ifndef KERNELS_CORE_CAPTURE_MEDIA_AUDIO_DATASET_H_
#define KERNELS_CORE_CAPTURE_MEDIA_AUDIO_DATASET_H_

#include <memory>

#include "kernels/core/engine/dataset.h"

namespace tfext::capture {

// RtpAudioDataset: a row for each RTP stream or call, or for each chunk of one.
std::unique_ptr<engine::Dataset> NewAudioDataset(Options& options);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_AUDIO_DATASET_H_
