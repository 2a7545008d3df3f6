// What describe_table needs of the core: a file's column names, and a survey of each column.

#include <pybind11/numpy.h>

#include "kernels/core/text/columns/column_survey.h"
#include "kernels/core/text/table/table_head.h"
#include "python/binding.h"

namespace tfext {
namespace {

std::vector<py::bytes> TableNames(py::handle given, const std::string& path) {
  const Value dict = ToValue(given);
  Options options(dict);
  text::TableOptions table(options);
  const std::string encoding = options.Text("encoding");
  CheckArguments(options.status());
  table.finds_header = true;
  text::TableHead head;
  RunUnlocked([&] {
    text::TextInput input;
    TFEXT_RETURN_IF_ERROR(input.Open(PythonFileSystems(), path, encoding, nullptr));
    text::RowCutter cutter(&input);
    const Status status = text::ReadTableHead(table, &cutter, &head);
    // Damage may be why the head makes no sense.
    return (head.names.empty() && !input.status().ok() ? input.status() : status)
        .Within(path, ": ");
  });
  return {head.names.begin(), head.names.end()};
}

text::ColumnSurvey NewSurvey(py::handle given, std::optional<char> list_delimiter,
                             bool may_have_pairs, size_t bytes) {
  const Value dict = ToValue(given);
  Options options(dict);
  text::NumberStyle style = text::ReadNumberStyle(options);
  CheckArguments(options.status());
  return {std::move(style), list_delimiter, may_have_pairs, bytes};
}

void AddCells(text::ColumnSurvey& survey, const py::array_t<uint8_t, py::array::c_style>& bytes,
              const py::array_t<int64_t, py::array::c_style>& splits) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const int64_t* const ends = splits.data();
  const ssize_t count = splits.size();
  const py::gil_scoped_release unlocked;
  for (ssize_t i = 1; i < count; ++i) survey.Add(text.substr(ends[i - 1], ends[i] - ends[i - 1]));
}

py::list MostFrequent(const text::ColumnSurvey& survey, int64_t min_count, size_t max_size) {
  py::list words;
  for (const auto& [word, count] : survey.words().MostFrequent(min_count, max_size)) {
    words.append(py::make_tuple(py::bytes(word.data(), word.size()), count));
  }
  return words;
}

}  // namespace

void BindTables(py::module_& module) {
  module.def("table_names", TableNames);
  py::class_<text::ColumnSurvey>(module, "ColumnSurvey")
      .def(py::init(&NewSurvey))
      .def("add", AddCells)
      .def("summary", [](const text::ColumnSurvey& self) { return FromValue(self.Summary()); })
      .def("most_frequent", MostFrequent);
}

}  // namespace tfext
