#include "kernels/core/record/manifest/manifest.h"

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/options.h"
#include "kernels/core/base/value_formats.h"
#include "kernels/core/record/example/schema.h"

namespace tfext::record {
namespace {

constexpr char kFormat[] = "tensorflow-ext-records";
constexpr int64_t kVersion = 1;

// Keys that this release does not know are ignored, here and in the other parts of a manifest.
Status CheckField(const std::string& key, const Value& field) {
  Options options(field);
  if (DTypeByName(options.Text("dtype")) == nullptr) options.Fail("its dtype is not known");
  // To the core a picture is a string, which Python decodes.
  const std::string encoding = options.Text("encoding");
  if (encoding != "image" && !EncodingByName(encoding)) options.Fail("its encoding is not known");
  if (const auto* sizes = options.Get("shape").As<Value::List>()) {
    for (const Value& size : *sizes) {
      if (!size.is_none()) options.CheckInteger("a size", size, {kAnySize});
    }
  } else {
    options.Fail("it has no shape");
  }
  return options.status().Within("key ", Quoted(key), ": ");
}

Status ReadPart(const Value& entry, Manifest::Part* part) {
  Options options(entry);
  const std::string& name = part->name = options.Text("name");
  if (name.empty() || name == "." || name == ".." ||
      name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    options.Fail(Quoted(name), " is not the name of a file in this directory");
  }
  part->records = options.CheckInteger("records", options.Get("records"), {0});
  part->bytes = options.CheckInteger("bytes", options.Get("bytes"), {0});
  if (!options.IsNone("compression")) part->compression = options.Text("compression");
  return options.status();
}

int64_t CountRecords(const Manifest& manifest) {
  uint64_t total = 0;
  for (const Manifest::Part& part : manifest.files) total += part.records;
  return static_cast<int64_t>(total);
}

}  // namespace

Status Manifest::FromValue(const Value& document, Manifest* manifest) {
  Options options(document);
  manifest->schema = options.Get("schema");
  const auto* fields = manifest->schema.As<Value::Dict>();
  const auto* parts = options.Get("files").As<Value::List>();
  if (fields == nullptr) return InvalidArgument("it has no schema");
  if (parts == nullptr) return InvalidArgument("it lists no files");
  for (const auto& [key, field] : *fields) TFEXT_RETURN_IF_ERROR(CheckField(key, field));
  int64_t total = 0;
  for (const Value& part : *parts) {
    TFEXT_RETURN_IF_ERROR(ReadPart(part, &manifest->files.emplace_back()));
    if (__builtin_add_overflow(total, manifest->files.back().records, &total)) {
      return InvalidArgument("it lists too many records");
    }
  }
  return {};
}

Value Manifest::ToValue() const {
  Value::List parts;
  for (const Part& part : files) {
    parts.emplace_back(
        Value::Dict{{"name", part.name},
                    {"records", part.records},
                    {"bytes", part.bytes},
                    {"compression", part.compression.empty() ? Value() : Value(part.compression)}});
  }
  return Value::Dict{{"format", kFormat},
                     {"version", kVersion},
                     {"num_records", CountRecords(*this)},
                     {"schema", schema},
                     {"files", parts}};
}

std::string Manifest::Encode() const { return FormatJson(ToValue()) + "\n"; }

Status ReadManifest(const io::FileSystem& files, const std::string& path,
                    std::optional<Manifest>* manifest) {
  manifest->reset();
  if (files.Kind(path) != io::PathKind::kFile) return {};
  std::string text;
  TFEXT_RETURN_IF_ERROR(io::ReadWholeFile(files, path, &text));
  // Another program's need not be JSON at all, and ours may be cut before its name.
  const std::string opening = Cat("{\n \"format\": \"", kFormat);
  if (text.find(kFormat) == std::string::npos && !StartsWith(opening, text)) return {};
  const std::optional<Value> document = ParseJson(text);
  if (!document) return DataLoss(path, ": the manifest is damaged: it is not JSON");

  Options options(*document);
  const auto* format = options.Get("format").As<std::string>();
  if (format == nullptr || *format != kFormat) return {};
  const int64_t version = options.CheckInteger("version", options.Get("version"), {1});
  if (version > kVersion) {
    return FailedPrecondition(path, ": the manifest has version ", version,
                              ", and this release of tensorflow-ext reads version ", kVersion,
                              "; upgrade it");
  }
  Manifest read;
  options.Check(Manifest::FromValue(*document, &read));
  if (options.ok() &&
      options.CheckInteger("num_records", options.Get("num_records"), {0}) != CountRecords(read)) {
    options.Fail("num_records is not the sum over the files");
  }
  if (!options.ok()) {
    return DataLoss(path, ": the manifest is damaged: ", options.status().message());
  }
  *manifest = std::move(read);
  return {};
}

}  // namespace tfext::record
