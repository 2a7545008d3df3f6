#ifndef KERNELS_CORE_CAPTURE_PACKETS_PACKET_DATASET_H_
#define KERNELS_CORE_CAPTURE_PACKETS_PACKET_DATASET_H_

#include <memory>

#include "kernels/core/engine/dataset.h"

namespace tfext::capture {

// PcapDataset: a row for each packet.
std::unique_ptr<engine::Dataset> NewPacketDataset(Options& options);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_PACKETS_PACKET_DATASET_H_
