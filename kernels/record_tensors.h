// What the record kernels share: a schema from attributes, and tensors from a batch.

#ifndef KERNELS_RECORD_TENSORS_H_
#define KERNELS_RECORD_TENSORS_H_

#include <vector>

#include "kernels/bridge.h"
#include "kernels/core/record/record_batch.h"
#include "kernels/core/record/schema.h"

namespace tfext {

// Reads the attributes of TFEXT_SCHEMA_ATTRS. A failure is left in the context.
Schema SchemaFromAttributes(tf::OpKernelConstruction* context);

// Reserves tensors, which BatchToTensors() turns into outputs.
Reserve ReserveFrom(tf::Allocator* allocator);

Status BatchToTensors(const RecordBatch& batch, bool single, tf::Allocator* allocator,
                      const Workers& workers, std::vector<tf::Tensor>* tensors);

// Makes a batch the outputs of an op.
Status SetOutputs(const RecordBatch& batch, bool single, tf::OpKernelContext* context);

}  // namespace tfext

#endif  // KERNELS_RECORD_TENSORS_H_
