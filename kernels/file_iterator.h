#ifndef KERNELS_FILE_ITERATOR_H_
#define KERNELS_FILE_ITERATOR_H_

#include <memory>
#include <string>

#include "kernels/file_dataset.h"

namespace tfext {

// The iterator of every file source. From the first element on, one thread reads ahead.
std::unique_ptr<tf::data::IteratorBase> NewFileIterator(const FileDataset* dataset,
                                                        const std::string& prefix);

}  // namespace tfext

#endif  // KERNELS_FILE_ITERATOR_H_
