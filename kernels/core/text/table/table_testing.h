// Table options for tests and fuzzers, written as Python passes them.

#ifndef KERNELS_CORE_TEXT_TABLE_TABLE_TESTING_H_
#define KERNELS_CORE_TEXT_TABLE_TABLE_TESTING_H_

#include <cstdlib>
#include <utility>

#include "kernels/core/text/input/text_testing.h"
#include "kernels/core/text/table/table_options.h"

namespace tfext::text {

inline Value ColumnOf(const char* kind, Value::List sources, Value::Dict options = {}) {
  options.emplace_back("kind", kind);
  options.emplace_back("source", std::move(sources));
  return options;
}

inline TableOptions TableOf(Value::List columns, Value::Dict more) {
  more.emplace_back("columns", std::move(columns));
  more.emplace_back("quote", "\"");  // Of two entries for a name, the first counts.
  const Value given = std::move(more);
  Options options(given);
  TableOptions table(options);
  if (!options.Finish().ok()) std::abort();
  return table;
}

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_TABLE_TESTING_H_
