// The core's checks of arguments that do not describe a whole source.

#include "kernels/core/capture/container/packet_filter.h"
#include "kernels/core/capture/decode/excerpt.h"
#include "kernels/core/capture/decode/header_columns.h"
#include "kernels/core/engine/settings.h"
#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/input/text_input.h"
#include "python/binding.h"

namespace tfext {
namespace {

// Binds a function that takes a dict, and raises unless read(options) accepts it.
template <typename Read>
void BindCheck(py::module_& module, const char* name, Read read) {
  module.def(name, [read](py::handle given) {
    const Value dict = ToValue(given);
    Options options(dict);
    read(options);
    CheckArguments(options.Finish());
  });
}

void CheckFilter(const std::string& expression) {
  Status status;
  RunUnlocked([&] {
    status = capture::PacketFilter(expression).Check();
    return Status();
  });
  if (status.code() == Code::kFailedPrecondition) throw py::import_error(status.message());
  CheckArguments(status);
}

py::dict HeaderTypes() {
  py::dict types;
  for (const batch::OutputSpec& field : capture::HeaderFields()) {
    types[py::str(field.name)] = batch::NameOf(field.type);
  }
  return types;
}

}  // namespace

void BindArguments(py::module_& module) {
  BindCheck(module, "check_settings", [](Options& options) { engine::Settings{options}; });
  BindCheck(module, "check_column", [](Options& options) { text::ColumnSpec{options}; });
  BindCheck(module, "check_packet_options", [](Options& options) {
    capture::Excerpt(0, options);
    capture::ReadTunnels(options);
  });
  module.def("check_filter", CheckFilter);
  module.def("header_types", HeaderTypes);
  module.def("is_known_encoding", text::IsKnownEncoding);
}

}  // namespace tfext
