#include "kernels/core/batch/type.h"

namespace tfext::batch {

Type ReadType(Options& options, std::string_view name, const std::vector<Type>& allowed) {
  const std::string given = options.Text(name);
  std::string listed;
  for (const Type type : allowed) {
    if (NameOf(type) == given) return type;
    listed += Cat(listed.empty() ? "" : type == allowed.back() ? " or " : ", ", NameOf(type));
  }
  options.FailType(name, listed, Value::Foreign{given});
  return allowed[0];
}

}  // namespace tfext::batch
