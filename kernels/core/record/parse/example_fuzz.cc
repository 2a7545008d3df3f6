#include "kernels/core/record/example/inference.h"
#include "kernels/core/record/parse/record_batch.h"
#include "kernels/core/record/parse/record_testing.h"
#include "kernels/core/testing/fuzzing.h"

namespace tfext::record {
namespace {

std::string Message(char tag, const std::string& content) {
  std::string bytes(1, tag);
  AppendVarint(content.size(), &bytes);
  return bytes + content;
}

// A bytes_list of one value.
std::string Bytes(const std::string& value) { return Message('\x0a', Message('\x0a', value)); }

std::string Entry(char section, const std::string& key, const std::string& value) {
  return Message(section, Message('\x0a', Message('\x0a', key) + Message('\x12', value)));
}

}  // namespace

}  // namespace tfext::record

std::vector<std::string> tfext::StartingInputs() {
  using namespace record;
  const std::string shape = "\x12\x08\x12\x02\x08\x02\x12\x02\x08\x03";
  const std::string repeated_floats = "\x08\x01" + shape + Message('\x2a', "abcdefgh");
  const std::string repeated_ints = "\x08\x06" + shape + "\x38\x07";
  const std::string packed_strings = "\x08\x07\x12\x04\x12\x02\x08\x02\x22\x05\x01\x02xyz";
  const std::string step = Message('\x0a', Message('\x1a', Message('\x0a', "\x01\x02")));
  return {ExampleOf({{"a", DTypeByName("int16"), true, {2, 1, 2}, "12345678", {}},
                     {"b", DTypeByName("string"), true, {2}, "", {"x", "yz"}},
                     {"c", DTypeByName("float32"), false, {2}, "12345678", {}},
                     {"d", DTypeByName("int64"), false, {1}, "12345678", {}}}),
          Entry('\x0a', "a", Bytes(repeated_floats)) + Entry('\x0a', "b", Bytes(packed_strings)),
          Entry('\x12', "a", Message('\x0a', Bytes(repeated_ints)) + Message('\x0a', "")),
          Entry('\x12', "s", step + Message('\x0a', "") + step) + Entry('\x0a', "s", Bytes("t"))};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::record;
  std::vector<std::string_view> records;
  SchemaInferrer inferrer;
  static const std::vector<std::string> others = StartingInputs();
  for (const std::string_view record : {std::string_view(reinterpret_cast<const char*>(data), size),
                                        std::string_view(others[size % others.size()])}) {
    if (inferrer.Add(record).ok()) records.push_back(record);
  }
  Schema schema;
  if (!inferrer.Result(&schema).ok()) return 0;
  for (const Packing packing : {Packing::kRagged, Packing::kPaddedWithShapes}) {
    for (FieldSpec& field : schema) field.packing = packing;
    RecordBatch batch(&schema, /*refuse_other_keys=*/true);
    for (const std::string_view record : records) {
      const Status status = batch.Add(record);
      Require(status.ok() || status.message().find("2 GiB") != std::string::npos,
              "an inferred schema reads its records: " + status.message());
    }
    batch::TestSink outputs('?', size_t{1} << 20U);
    static_cast<void>(batch.Write(false, {}, &outputs));
  }
  return 0;
}
