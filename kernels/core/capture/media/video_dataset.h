#ifndef KERNELS_CORE_CAPTURE_MEDIA_VIDEO_DATASET_H_
#define KERNELS_CORE_CAPTURE_MEDIA_VIDEO_DATASET_H_

#include <memory>

#include "kernels/core/engine/dataset.h"

namespace tfext::capture {

// RtpVideoDataset: a row for each frame of the RTP streams.
std::unique_ptr<engine::Dataset> NewVideoDataset(Options& options);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_VIDEO_DATASET_H_
