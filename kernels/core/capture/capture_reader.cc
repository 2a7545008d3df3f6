#include "kernels/core/capture/capture_reader.h"

#include <utility>

#include "kernels/core/base/paths.h"
#include "kernels/core/base/streams.h"
#include "kernels/core/capture/pcap.h"
#include "kernels/core/capture/pcapng.h"

namespace tfext {

namespace {
constexpr size_t kMagicSize = 4;
}

Status CaptureReader::Open(const FileSystem& files, const std::string& path, Progress progress) {
  TFEXT_RETURN_IF_ERROR(input_.Open(files, path, nullptr, std::move(progress)));
  is_stream_ = input_.is_stream();
  if (!input_.Ensure(kMagicSize)) {
    if (!input_.status().ok()) return input_.Failure("the file header");
    return DataLoss(path, ": the file header at byte 0 is cut short: the file has ",
                    input_.available(), " bytes");
  }
  if (HasPcapMagic(input_.view())) return OpenPcap(&input_, &container_);
  if (!HasPcapngMagic(input_.view())) {
    return DataLoss(path, ": not a pcap or pcapng file: at byte 0 it has ",
                    Quoted(input_.view(), 8));
  }
  container_ = OpenPcapng(&input_);
  return {};
}

bool CaptureReader::AwaitPacket(Clock::time_point deadline) {
  while (!HoldsPacket()) {
    const size_t wanted = container_->BytesWanted();
    if (!input_.Await(wanted, deadline)) return false;
    if (input_.available() < wanted) break;  // The end.
  }
  return true;
}

void CaptureReader::Save(std::string* state) const {
  input_.Save(state);
  container_->Save(state);
}

Status CaptureReader::Restore(Cursor* state) {
  TFEXT_RETURN_IF_ERROR(input_.Restore(state));
  container_->Restore(state);
  return {};
}

bool IsCapture(const FileSystem& files, const std::string& path) {
  InputStream input;
  return input.Open(files, path).ok() && input.Ensure(kMagicSize) &&
         (HasPcapMagic(input.view()) || HasPcapngMagic(input.view()));
}

Status ResolveCaptures(const FileSystem& files, std::vector<std::string>* names) {
  const auto recognize = [&](const FileSystem&, const std::string& path) {
    return IsCapture(files, path);
  };
  return ResolvePaths(StreamsOrFiles(files, 0), recognize, names);
}

}  // namespace tfext
