#include "kernels/core/sources/registry.h"

#include "kernels/core/capture/flows/flow_dataset.h"
#include "kernels/core/capture/media/audio_dataset.h"
#include "kernels/core/capture/media/video_dataset.h"
#include "kernels/core/capture/packets/packet_dataset.h"
#include "kernels/core/record/read/record_dataset.h"
#include "kernels/core/text/libsvm/libsvm_dataset.h"
#include "kernels/core/text/table/table_dataset.h"

namespace tfext::sources {
namespace {

struct Kind {
  // Saved graphs hold this.
  std::string_view name;
  std::unique_ptr<engine::Dataset> (*make)(Options& options);
};

constexpr Kind kKinds[] = {
    {"packets", capture::NewPacketDataset},  //
    {"flows", capture::NewFlowDataset},      //
    {"audio", capture::NewAudioDataset},     //
    {"video", capture::NewVideoDataset},     //
    {"table", text::NewTableDataset},        //
    {"libsvm", text::NewLibsvmDataset},      //
    {"records", record::NewRecordDataset},   //
};

}  // namespace

Status NewDataset(const Value& options, std::unique_ptr<engine::Dataset>* dataset) {
  Options reader(options);
  // The edges read it, for io::WithRemoteFiles().
  reader.Text("store");
  Options::Names names;
  for (const Kind& kind : kKinds) names.push_back(kind.name);
  *dataset = kKinds[reader.Choice("source", names)].make(reader);
  return reader.Finish();
}

}  // namespace tfext::sources
