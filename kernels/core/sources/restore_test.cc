// A saved position is input like any other. Whatever is changed in it, restoring it and reading on
// gives errors or an end: no crash, no undefined behaviour and no hang.

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "kernels/core/base/value_formats.h"
#include "kernels/core/batch/array_sink.h"
#include "kernels/core/capture/container/capture_testing.h"
#include "kernels/core/capture/decode/packet_testing.h"
#include "kernels/core/record/parse/record_testing.h"
#include "kernels/core/sources/registry.h"

namespace tfext::sources {
namespace {

using namespace capture;

std::vector<std::string> Frames() {
  std::vector<std::string> frames;
  for (size_t i = 0; i < 12; ++i) {
    const std::string rtp = Hex("8000") + Big16(i) + Hex("0000") + Big16(16 * i) + Hex("00000007");
    frames.push_back(EthernetOf(0x800, Ipv4Of(17, UdpOf(6004, rtp + std::string(16, 'a')))));
    frames.push_back(EthernetOf(0x800, Ipv4Of(17, UdpOf(100 + i / 2, "x"))));
    frames.push_back(EthernetOf(0x800, Ipv4Of(6, TcpOf(16, 3 * i, "abc"))));
  }
  // A datagram whose last fragment never comes.
  frames[1] = EthernetOf(0x800, Ipv4Of(17, UdpOf(5060, "INVITE s"), 0x2000));
  return frames;
}

std::string Lines(std::string head, const std::string& tail) {
  for (int i = 0; i < 12; ++i) head += Cat(i == 7 ? "?" : "", i, tail);
  return head;
}

std::string Records() {
  record::FeatureValue feature;
  feature.key = "s";
  feature.dtype = record::DTypeByName("string");
  feature.as_tensor = false;
  feature.shape = {1};
  feature.strings = {"text"};
  return record::Framed(std::vector<std::string>(12, record::ExampleOf({feature})));
}

struct Case {
  std::string name;
  // JSON, without its braces.
  std::string options;
  std::string content;
};

std::vector<Case> Cases() {
  const std::string packets = R"("source": "packets", "fields": ["timestamp_ns", "data"])";
  const std::string flows = R"("source": "flows", "max_flows": 3, "first_packets": 2,
      "first_bytes": 8, "fields": ["src_ip", "bidirectional_mean_ps", "splt_ps", "first_bytes"])";
  const std::string audio = R"("source": "audio", "chunk_ms": 2, "reorder_ms": 2)";
  const std::string table = R"("source": "table", "quote": "\"", "columns": [
      {"name": "i", "kind": "number", "source": "i", "dtype": "int64"},
      {"name": "s", "kind": "text", "source": "s"}])";
  const std::string libsvm = R"("source": "libsvm", "max_id": 4, "dtype": "float32")";
  const std::string records = R"("source": "records", "counts": [12, 12], "index_paths": ["", ""],
      "schema": [{"name": "s", "key": "s", "dtype": "string", "shape": []}])";
  const std::string skip = R"(, "on_error": "skip", "max_errors": 9, "shard": [1, 2])";
  const std::string shuffle = R"(, "shuffle": true, "epochs": 2)";
  const std::string csv = Lines("i,s\n", ",\"a\nb\"\n");
  const std::string svm = Lines("", " 1:2 3:4\n");
  return {
      {"Pcap", packets, PcapOf(Frames())},
      {"Pcapng", packets + skip, Zlib(PcapngOf(Frames()))},
      {"Flows", flows, PcapOf(Frames())},
      {"Audio", audio, PcapOf(Frames())},
      {"Table", table, csv},
      {"CompressedTable", table + skip, Zstd(csv)},
      {"Libsvm", libsvm + R"(, "drop_remainder": true)", svm},
      {"Records", records + R"(, "epochs": 2)", Records()},
      {"EndlessRecords", records + skip + R"(, "epochs": null)", Records()},
      {"ShuffledRecords", records + skip + shuffle, Records()},
  };
}

// What a pipeline is, without its thread.
class Pass {
 public:
  explicit Pass(const engine::Dataset& dataset)
      : faults_(dataset.reporter(), dataset.settings().skip_faults, dataset.settings().max_errors),
        source_(dataset.NewSource(ContextOf(dataset))),
        batcher_(source_.get(), &faults_, dataset.settings().batching) {}

  engine::Batcher& batcher() { return batcher_; }

  // False at the end.
  bool Advance() {
    Status error;
    const Step step = batcher_.Next(&error);
    if (step == Step::kItem) static_cast<void>(source_->Emit(&sink_));
    sink_.TakeBatch();
    return step != Step::kEnd;
  }

 private:
  engine::SourceContext ContextOf(const engine::Dataset& dataset) {
    engine::SourceContext context = dataset.Context();
    context.faults = &faults_;
    context.sink = &sink_;
    return context;
  }

  batch::ArraySink sink_;
  engine::FaultPolicy faults_;
  std::unique_ptr<engine::Source> source_;
  engine::Batcher batcher_;
};

std::string Changed(std::string position, std::mt19937_64& random) {
  constexpr int64_t kTelling[] = {0, 1, -1, INT64_MAX, INT64_MIN, INT32_MAX, INT32_MIN, 1000};
  const size_t at = random() % position.size();
  const size_t width = std::min(size_t{1} << random() % 4, position.size() - at);
  const uint64_t kind = random() % 8;
  if (kind == 0) return position.erase(at, random() % 2 == 0 ? width : std::string::npos);
  if (kind < 3) {
    position[at] = static_cast<char>(position[at] ^ 1 << random() % 8);
    return position;
  }
  const int64_t value = kTelling[random() % std::size(kTelling)];
  return position.replace(at, width, reinterpret_cast<const char*>(&value), width);
}

class ChangedPosition : public testing::TestWithParam<Case> {};

TEST_P(ChangedPosition, GivesAnErrorOrAnEnd) {
  // So that no index is stored.
  unsetenv("HOME");
  unsetenv("XDG_CACHE_HOME");
  const std::string options = R"({"batch_size": 2, )" + GetParam().options + "}";
  std::unique_ptr<engine::Dataset> dataset;
  ASSERT_EQ(NewDataset(ParseJson(options).value_or(Value()), &dataset).message(), "");
  const MemoryFiles files(GetParam().content);
  Reporter reporter;
  ASSERT_EQ(dataset->Open(files, {"memory://a", "memory://b"}, &reporter, "").message(), "");
  const bool is_endless = dataset->settings().batching.epochs == engine::BatchOptions::kEndless;

  std::vector<std::string> positions;
  for (Pass pass(*dataset); positions.size() < 50 && pass.Advance();) {
    positions.push_back(pass.batcher().Position());
    ASSERT_EQ(Pass(*dataset).batcher().Restore(positions.back()).message(), "");
  }
  ASSERT_GE(positions.size(), 4U);

  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  int refused = 0;
  constexpr int kRounds = 400;
  for (int round = 0; round < kRounds; ++round) {
    SCOPED_TRACE(GetParam().name);
    const std::string position = Changed(positions[random() % positions.size()], random);
    Pass pass(*dataset);
    if (!pass.batcher().Restore(position).ok()) {
      ++refused;
      continue;
    }
    int steps = 0;
    while (steps < (is_endless ? 20 : 2000) && pass.Advance()) ++steps;
    ASSERT_LT(steps, 2000) << "round " << round;
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, kRounds);
}

INSTANTIATE_TEST_SUITE_P(Sources, ChangedPosition, testing::ValuesIn(Cases()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace tfext::sources
