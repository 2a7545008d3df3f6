// One feature under a stated schema, where example_fuzz.cc infers one. The first bytes choose the
// field, and the rest is a TensorProto, raw bytes or a list.

#include <array>

#include "kernels/core/record/parse/record_batch.h"
#include "kernels/core/record/parse/record_testing.h"
#include "kernels/core/testing/fuzzing.h"

namespace tfext::record {
namespace {

constexpr std::array<std::string_view, 16> kTypes = {
    "float32", "int64",  "string", "int16",   "bool",     "int8",    "int32",     "uint8",
    "uint16",  "uint32", "uint64", "float16", "bfloat16", "float64", "complex64", "complex128"};
constexpr size_t kChoices = 5;

std::string Message(char tag, const std::string& content) {
  std::string bytes(1, tag);
  AppendVarint(content.size(), &bytes);
  return bytes + content;
}

FieldSpec ChosenField(const uint8_t* choice) {
  FieldSpec field;
  field.name = field.key = "x";
  field.dtype = DTypeByName(kTypes[choice[0] % kTypes.size()]);
  field.encoding = static_cast<Encoding>(choice[1] % 4);
  // Two bits for the rank, and two for each dimension.
  for (unsigned i = 1; i <= choice[2] % 4U; ++i) {
    const unsigned size = (choice[2] >> (2 * i)) % 4U;
    field.shape.push_back(size == 0 ? kAnySize : int64_t{size});
  }
  field.packing = static_cast<Packing>(choice[3] % 3);
  field.pad_multiple = 1 + choice[3] / 3 % 4;
  if (choice[3] >= 128 && field.packing != Packing::kRagged) {
    for (const int64_t size : field.shape) field.pad_shape.push_back(size == kAnySize ? 4 : size);
  }
  if (choice[4] / 3 % 2 == 1) field.section = Section::kFeatureLists;
  return field;
}

std::string RecordOf(const FieldSpec& field, uint8_t choice, const std::string& content) {
  // A bytes_list of one value, a float_list or an int64_list.
  const std::string feature = Message("\x0a\x12\x1a"[choice % 3], Message('\x0a', content));
  const std::string step = Message('\x0a', feature);
  const std::string value = Message('\x12', field.section ? step + step : feature);
  return Message(field.section ? '\x12' : '\x0a', Message('\x0a', Message('\x0a', "x") + value));
}

// The batch's outputs, written over `filler`.
std::string Content(RecordBatch& records, char filler) {
  batch::TestSink sink(filler, size_t{1} << 16U);
  return records.Write(false, {}, &sink).ok() ? sink.Described() : "";
}

}  // namespace

}  // namespace tfext::record

std::vector<std::string> tfext::StartingInputs() {
  using namespace record;
  const auto input = [](char type, Encoding encoding, char shape, char layout, char form) {
    return std::string{type, static_cast<char>(encoding), shape, layout, form};
  };
  const std::string shape = "\x12\x08\x12\x02\x08\x02\x12\x02\x08\x03";
  const std::string strings = "\x08\x07\x12\x04\x12\x02\x08\x02";
  return {input(0, Encoding::kAuto, 2, 0, 0) + "\x08\x01" + shape + Message('\x2a', "abcdefgh"),
          input(3, Encoding::kTensor, 2, -128, 0) + "\x08\x05" + shape +
              "\x22\x0c"
              "abcdefghijkl",
          input(1, Encoding::kTensor, 3, 5, 3) + "\x08\x09" + shape + "\x50\x07\x50\x08",
          input(11, Encoding::kTensor, 0x3a, 0, 0) + "\x08\x13" + shape + "\x68\x07",
          input(14, Encoding::kTensor, 2, 1, 0) + "\x08\x08" + shape + Message('\x4a', "abcdefgh"),
          input(2, Encoding::kTensor, 1, 2, 0) + strings + "\x22\x05\x01\x02xyz",
          input(2, Encoding::kTensor, 1, 0, 0) + strings + "\x42\x02xy",
          input(6, Encoding::kRaw, 0x22, 1, 0) + "abcdefghijklmnop",
          input(12, Encoding::kList, 1, 4, 1) + "abcdefgh",
          input(7, Encoding::kList, 2, 0, 5) + "\x01\xff\x01\x03"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::record;
  if (size < kChoices) return 0;
  const Schema schema = {ChosenField(data)};
  if (!CheckSchema(schema).ok()) return 0;
  const std::string content(data + kChoices, data + size);
  const std::string record = RecordOf(schema[0], data[4], content);
  const std::string other = RecordOf(schema[0], data[4], content.substr(0, content.size() / 2));

  RecordBatch tried(&schema);
  RecordBatch accepted(&schema);
  for (const std::string* each : {&record, &other, &record}) {
    if (tried.Add(*each).ok()) Require(accepted.Add(*each).ok(), "a record is accepted again");
  }
  Require(Content(tried, '?') == Content(accepted, '!'),
          "every output byte is written, and a refused record leaves no trace");
  return 0;
}
