// What the capture sources and functions need besides a Dataset.

#include <string_view>
#include <vector>

#include "kernels/core/capture/decode/address_text.h"
#include "kernels/core/capture/decode/packet_bits.h"
#include "kernels/core/capture/flows/flow_dataset.h"
#include "kernels/core/capture/packets/selection.h"
#include "python/arrays.h"

namespace tfext {
namespace {

capture::PacketBits BitsOf(py::handle given) {
  const Value dict = ToValue(given);
  Options options(dict);
  const capture::PacketBits bits(options);
  CheckArguments(options.Finish());
  return bits;
}

py::object BitRows(const std::vector<py::bytes>& data, const std::vector<int32_t>& link_types,
                   py::handle options) {
  const capture::PacketBits bits = BitsOf(options);
  std::vector<capture::Packet> packets;
  packets.reserve(data.size());
  for (const py::bytes& bytes : data) {
    packets.push_back({{}, std::string_view(bytes), 0, link_types.at(packets.size())});
  }
  batch::ArraySink sink;
  batch::RowWriter writer({static_cast<int64_t>(packets.size())}, &sink);
  RunUnlocked([&] { return bits.Emit(packets, &writer); });
  return ToNumpy(*sink.TakeBatch())[0];
}

py::object IpTexts(const py::array_t<uint8_t, py::array::c_style>& addresses) {
  batch::ArraySink sink;
  const batch::Shape shape(addresses.shape(), addresses.shape() + addresses.ndim());
  CheckArguments(capture::EmitIpTexts(addresses.data(), shape, &sink));
  return ToNumpy(*sink.TakeBatch())[0];
}

}  // namespace

void BindPackets(py::module_& module) {
  module.def("packet_bits_width", [](py::handle options) { return BitsOf(options).width(); });
  module.def("packet_bits", BitRows);
  module.def("format_ip", IpTexts);
  module.def("flow_columns", capture::FlowColumns);
  module.def("search_subfolders", [](std::vector<std::string> names) {
    RunUnlocked([&] { return capture::SearchSubfolders(PythonFileSystems(), &names); });
    return std::vector<py::bytes>(names.begin(), names.end());
  });
}

}  // namespace tfext
