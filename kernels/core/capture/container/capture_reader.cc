#include "kernels/core/capture/container/capture_reader.h"

#include <utility>

#include "kernels/core/capture/container/merger.h"
#include "kernels/core/capture/container/netmon.h"
#include "kernels/core/capture/container/pcap.h"
#include "kernels/core/capture/container/pcapng.h"
#include "kernels/core/capture/container/snoop.h"
#include "kernels/core/io/paths.h"
#include "kernels/core/io/streams.h"

namespace tfext::capture {

namespace {
constexpr size_t kMagicSize = 4;

// A capture file format. Its file gives a test of the first bytes, and a way to read the rest.
struct Format {
  bool (*has_magic)(std::string_view head);
  Status (*open)(io::InputStream* input, std::unique_ptr<Container>* container);
};

constexpr Format kFormats[] = {
    {HasPcapMagic, OpenPcap},
    {HasPcapngMagic, OpenPcapng},
    {HasSnoopMagic, OpenSnoop},
    {HasNetmonMagic, OpenNetmon},
};

// Null if the bytes start no capture.
const Format* FormatOf(std::string_view head) {
  for (const Format& format : kFormats) {
    if (format.has_magic(head)) return &format;
  }
  return nullptr;
}

}  // namespace

CaptureReader::CaptureReader() = default;

CaptureReader::~CaptureReader() = default;

Status CaptureReader::Open(const io::FileSystem& files, const std::string& path,
                           io::Progress progress) {
  TFEXT_RETURN_IF_ERROR(input_.Open(files, path, nullptr, std::move(progress)));
  is_stream_ = input_.is_stream();
  if (!input_.Ensure(kMagicSize)) {
    if (!input_.status().ok()) return input_.Failure("the file header");
    return DataLoss(path, ": the file header at byte 0 is cut short: the file has ",
                    input_.available(), " bytes");
  }
  if (const Format* format = FormatOf(input_.view())) return format->open(&input_, &container_);
  return DataLoss(path, ": not a pcap or pcapng file, nor snoop or NetMon: at byte 0 it has ",
                  Quoted(input_.view(), 8));
}

Status CaptureReader::OpenMerged(const io::FileSystem& files, const std::vector<std::string>& paths,
                                 io::Progress progress) {
  if (paths.size() == 1) return Open(files, paths[0], std::move(progress));
  for (const std::string& path : paths) {
    if (!io::IsStream(path)) continue;
    return FailedPrecondition(path, ": merge=True needs files, and this is a stream");
  }
  merger_ = std::make_unique<Merger>(files, paths, std::move(progress));
  return merger_->Open();
}

void CaptureReader::ReadAheadOn(const Workers& workers) {
  if (merger_) return merger_->ReadAheadOn(workers);
  input_.ReadAheadOn(workers);
}

void CaptureReader::StudyAhead(const NewDigests& new_digests) {
  if (std::exchange(studies_ahead_, true)) return;
  if (merger_) return merger_->StudyAhead();
  input_.StudyChunks([this, new_digests] { return container_->NewStudy(new_digests); });
}

Step CaptureReader::NextMerged(Packet* packet, Status* fault) {
  return merger_->Next(packet, fault);
}

int64_t CaptureReader::MergedFile() const { return merger_->file(); }

const std::string& CaptureReader::path() const { return merger_ ? merger_->path() : input_.path(); }

int64_t CaptureReader::packets() const {
  return merger_ ? merger_->packets() : container_->packets();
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
  const size_t before = state->size();
  if (merger_) {
    merger_->Save(state);
  } else {
    input_.Save(state);
    container_->Save(state);
  }
  saved_size_ = state->size() - before;
}

Status CaptureReader::Restore(Cursor* state) {
  if (merger_) return merger_->Restore(state);
  TFEXT_RETURN_IF_ERROR(input_.Restore(state));
  container_->Restore(state);
  return {};
}

bool IsCapture(const io::FileSystem& files, const std::string& path) {
  io::InputStream input;
  return input.Open(files, path).ok() && input.Ensure(kMagicSize) &&
         FormatOf(input.view()) != nullptr;
}

Status ResolveCaptures(const io::FileSystem& files, std::vector<std::string>* names) {
  const auto recognize = [&](const io::FileSystem&, const std::string& path) {
    return IsCapture(files, path);
  };
  return io::ResolvePaths(io::StreamsOrFiles(files, ""), recognize, names);
}

}  // namespace tfext::capture
