#ifndef KERNELS_CORE_BASE_FAULTS_H_
#define KERNELS_CORE_BASE_FAULTS_H_

#include <string>
#include <vector>

#include "kernels/core/base/status.h"

namespace tfext {

// For a scan that lists damage: notes a damaged place, and returns any other failure.
inline Status NoteDamage(const Status& fault, std::vector<std::string>* places) {
  if (fault.code() != Code::kDataLoss) return fault;
  places->push_back(fault.message());
  return {};
}

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_FAULTS_H_
