#include "kernels/core/base/paths.h"
#include "kernels/core/text/text_input.h"
#include "python/binding.h"

namespace tfext {

void BindText(py::module_& module) {
  module.def("resolve_text_files", [](std::vector<std::string> names) {
    RunUnlocked([&] { return ResolvePaths(PythonFileSystems(), IsNamedLikeText, &names); });
    return Texts(names);
  });
  module.def("is_known_encoding", IsKnownEncoding);
}

}  // namespace tfext
