#ifndef KERNELS_CORE_RECORD_PARSE_RECORD_TESTING_H_
#define KERNELS_CORE_RECORD_PARSE_RECORD_TESTING_H_

#include <memory>
#include <string>
#include <vector>

#include "kernels/core/batch/sink_testing.h"
#include "kernels/core/record/example/example_encoder.h"
#include "kernels/core/record/framing/framing.h"
#include "kernels/core/record/framing/record_reader.h"
#include "kernels/core/testing/memory_files.h"

namespace tfext::record {

inline std::string Framed(const std::vector<std::string>& payloads) {
  std::string file;
  for (const std::string& payload : payloads) {
    std::string length;
    Append<uint64_t>(payload.size(), &length);
    for (const std::string& part : {length, payload}) {
      file += part;
      Append(MaskedCrc(part), &file);
    }
  }
  return file;
}

// Each payload, and "!" for each fault.
inline std::vector<std::string> ReadRecords(const std::string& content) {
  const MemoryFiles files(content);
  RecordReader reader;
  std::vector<std::string> results;
  std::string_view payload;
  Status fault = reader.Open(files, "f");
  for (Step step; (step = reader.Next(&payload, &fault)) != Step::kEnd;) {
    results.emplace_back(step == Step::kItem ? payload : "!");
  }
  return results;
}

inline std::string ExampleOf(const std::vector<FeatureValue>& features) {
  ExampleEncoder encoder;
  std::string record(encoder.Measure(features), '\0');
  encoder.Write(features, record.data());
  return record;
}

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_PARSE_RECORD_TESTING_H_
