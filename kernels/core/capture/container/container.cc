#include "kernels/core/capture/container/container.h"

#include <algorithm>

#include "kernels/core/base/saved_numbers.h"

namespace tfext::capture {

Status EnsureFileHeader(io::InputStream* input, size_t size) {
  if (input->Ensure(size)) return {};
  if (!input->status().ok()) return input->Failure("the file header");
  return DataLoss(input->path(), ": the file header at byte 0 is cut short: it needs ", size,
                  " bytes, ", input->available(), " left");
}

PacketRun Container::NextRun(size_t most) {
  const auto* const notes = static_cast<const PacketNotes*>(input_.notes());
  if (notes == nullptr || notes->digests == nullptr || ended_) return {};
  const std::vector<uint32_t>& starts = notes->item_starts;
  const uint64_t front = input_.offset() - notes->offset;  // Huge in front of the chunk.
  const size_t first = std::lower_bound(starts.begin(), starts.end(), front) - starts.begin();
  size_t end = first;
  size_t bytes = 0;
  while (end < starts.size() && end - first < most && starts[end] == front + bytes &&
         notes->sizes[end] != 0) {
    bytes += notes->sizes[end++];
  }
  if (end == first || !AcceptPeeked(starts[end - 1] - front)) return {};
  input_.Consume(bytes);
  packets_ += static_cast<int64_t>(end - first);
  return {notes->digests.get(), first, end - first, bytes};
}

void Container::Save(std::string* state) const {
  Append(packets_, state);
  Append<uint8_t>(ended_ ? 1 : 0, state);
  SaveFormat(state);
}

void Container::Restore(Cursor* state) {
  packets_ = ReadCount(state);
  ended_ = state->Read<uint8_t>() != 0;
  RestoreFormat(state);
}

Step Container::EndOfData(const std::string& what, size_t wanted, Status* fault) {
  ended_ = true;
  if (!input_.status().ok()) {
    *fault = input_.Failure(what);
  } else if (input_.available() > 0) {
    *fault = DataLoss(input_.path(), ": ", what, " at byte ", input_.offset(),
                      " is cut short: its header needs ", wanted, " bytes, ", input_.available(),
                      " left");
  } else {
    return Step::kEnd;
  }
  return Step::kFault;
}

Step Container::Overrun(const std::string& what, uint64_t declared, uint64_t left, Status* fault) {
  if (!input_.status().ok()) return EndOfData(what, declared, fault);
  const uint64_t start = input_.offset();
  const std::string place = Cat(input_.path(), ": ", what, " at byte ", start);
  const std::string sizes = Cat(declared, " bytes declared, ", left, " left");
  if (FindIntact()) {
    *fault = DataLoss(place, " is damaged: ", sizes, "; ", input_.offset() - start, " bytes lost");
  } else if (ended_) {
    *fault = DataLoss(place, " is damaged: ", sizes, "; ", input_.status().message());
  } else {
    *fault = DataLoss(place, " is cut short: ", sizes);
  }
  return Step::kFault;
}

Step Container::Resynchronize(const std::string& what, const std::string& problem, Status* fault) {
  const uint64_t start = input_.offset();
  const bool found = FindIntact();
  const std::string loss = Cat(input_.offset() - start, " bytes lost", found ? "" : ", to the end");
  *fault = DataLoss(input_.path(), ": ", what, " at byte ", start, " is damaged: ", problem, "; ",
                    ended_ ? input_.status().message() : loss);
  return Step::kFault;
}

bool Container::FindIntact() {
  ++packets_;
  const uint64_t start = input_.offset();
  while (!ended_ && input_.Ensure(1)) {
    input_.Consume(1);
    if (StartsIntact()) return true;
    ended_ = input_.AbandonsSearch(start);
  }
  return false;
}

}  // namespace tfext::capture
