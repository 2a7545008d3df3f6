#ifndef KERNELS_DATASET_SOURCE_ITERATOR_H_
#define KERNELS_DATASET_SOURCE_ITERATOR_H_

#include <memory>
#include <string>

#include "kernels/dataset/source_dataset.h"

namespace tfext {

std::unique_ptr<tf::data::IteratorBase> NewSourceIterator(const SourceDataset* dataset,
                                                          const std::string& prefix);

}  // namespace tfext

#endif  // KERNELS_DATASET_SOURCE_ITERATOR_H_
