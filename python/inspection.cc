#include <optional>
#include <set>

#include "kernels/core/capture/container/capture_reader.h"
#include "kernels/core/capture/container/capture_summary.h"
#include "kernels/core/record/example/inference.h"
#include "kernels/core/record/framing/record_reader.h"
#include "kernels/core/record/index/index_store.h"
#include "kernels/core/record/read/record_summary.h"
#include "kernels/core/record/read/record_table.h"
#include "python/binding.h"

namespace tfext {
namespace {

using namespace py::literals;
using namespace capture;
using namespace record;
using Paths = std::vector<std::string>;

std::optional<uint64_t> FileSize(const std::string& path) {
  std::unique_ptr<io::File> file;
  const Status status = PythonFileSystems().Open(path, &file);
  if (status.code() == Code::kNotFound) return std::nullopt;
  Check(status);
  return file->size();
}

py::bytes ReadFile(const std::string& path) {
  std::string bytes;
  RunUnlocked([&] { return io::ReadWholeFile(PythonFileSystems(), path, &bytes); });
  return bytes;
}

py::object CompressionOrNone(io::Compression compression) {
  if (compression == io::Compression::kNone) return py::none();
  return py::str(io::CompressionName(compression));
}

py::list FieldsOf(const Schema& schema) {
  py::list fields;
  for (const FieldSpec& field : schema) {
    std::optional<bool> sequence;
    if (field.section) sequence = field.section == Section::kFeatureLists;
    fields.append(py::make_tuple(py::bytes(field.name), py::bytes(field.key), field.shape,
                                 field.dtype->name, EncodingName(field.encoding), sequence));
  }
  return fields;
}

py::dict CaptureFacts(const std::string& path, const py::object& progress) {
  CaptureSummary summary;
  RunUnlocked(
      [&] { return SummarizeCapture(PythonFileSystems(), path, ProgressTo(progress), &summary); });
  return py::dict("format"_a = summary.format,
                  "compression"_a = CompressionOrNone(summary.compression),
                  "packets"_a = summary.packets, "captured_bytes"_a = summary.captured_bytes,
                  "wire_bytes"_a = summary.wire_bytes, "earliest_ns"_a = summary.earliest_ns,
                  "latest_ns"_a = summary.latest_ns, "link_types"_a = summary.packets_by_link_type,
                  "damage"_a = Texts(summary.damage));
}

py::dict RecordFacts(const std::string& path, bool infer_schema, const py::object& progress) {
  RecordSummary summary;
  RunUnlocked([&] {
    return SummarizeRecords(PythonFileSystems(), path, infer_schema, ProgressTo(progress),
                            &summary);
  });
  return py::dict("format"_a = "tfrecord", "compression"_a = CompressionOrNone(summary.compression),
                  "records"_a = summary.records, "record_bytes"_a = summary.record_bytes,
                  "smallest_record"_a = summary.smallest, "largest_record"_a = summary.largest,
                  "fields"_a = FieldsOf(summary.schema),
                  "schema_problem"_a = Text(summary.schema_problem),
                  "damage"_a = Texts(summary.damage));
}

py::list InferFields(const Paths& paths, const Paths& keys, int64_t max_records, int64_t max_bytes,
                     bool skip_bad_records) {
  Schema schema;
  RunUnlocked([&]() -> Status {
    SchemaInferrer inferrer({keys.begin(), keys.end()});
    SampleFaults faults;
    TFEXT_RETURN_IF_ERROR(SampleRecords(PythonFileSystems(), paths,
                                        {max_records, max_bytes, skip_bad_records},
                                        ProgressTo(Py_None), &inferrer, &faults));
    if (inferrer.records() > 0) return inferrer.Result(&schema);
    return faults.first_bad_record.ok() ? faults.first_damage : faults.first_bad_record;
  });
  return FieldsOf(schema);
}

py::tuple FindCount(const std::string& path, const std::string& given) {
  FoundIndex found;
  RunUnlocked([&] { return FindIndex(PythonFileSystems(), path, given, &found); });
  std::optional<int64_t> count;
  if (found.index) count = found.index->count();
  return py::make_tuple(count, Text(found.location));
}

py::tuple CountRecords(const std::string& path, const std::string& given, Reporter* reporter) {
  RecordIndex index;
  RunUnlocked([&] {
    return FindOrBuildIndex(PythonFileSystems(), path, given, ProgressTo(Py_None), reporter,
                            &index);
  });
  return py::make_tuple(index.count(), index.damage.ok());
}

py::tuple RebuildIndex(const std::string& path, const py::object& progress) {
  RecordIndex index;
  std::string location;
  RunUnlocked([&]() -> Status {
    // Refuses to replace an index of a newer version.
    FoundIndex found;
    TFEXT_RETURN_IF_ERROR(FindIndex(PythonFileSystems(), path, "", &found));
    TFEXT_RETURN_IF_ERROR(BuildIndex(PythonFileSystems(), path, ProgressTo(progress), &index));
    return index.damage.ok() ? StoreIndex(path, index, &location) : index.damage;
  });
  return py::make_tuple(index.count(), Text(location));
}

void CheckSeekablePath(const std::string& path) {
  RunUnlocked([&] { return CheckSeekable(PythonFileSystems(), path, ProgressTo(Py_None)); });
}

}  // namespace

void BindInspection(py::module_& module) {
  module.def("exists", [](const std::string& path) {
    return PythonFileSystems().Kind(path) != io::PathKind::kMissing;
  });
  module.def("file_size", FileSize);
  module.def("read_file", ReadFile);
  module.def("is_capture",
             [](const std::string& path) { return IsCapture(PythonFileSystems(), path); });
  module.def("summarize_capture", CaptureFacts);
  module.def("summarize_records", RecordFacts);
  module.def("infer_fields", InferFields);
  module.def("find_index", FindCount);
  module.def("count_records", CountRecords);
  module.def("rebuild_index", RebuildIndex);
  module.def("check_seekable", CheckSeekablePath);
  module.def("index_path_beside",
             [](const std::string& path) { return Text(IndexPathBeside(path)); });
}

}  // namespace tfext
