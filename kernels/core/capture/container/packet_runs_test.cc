#include "kernels/core/capture/container/packet_runs.h"

#include <gtest/gtest.h>

#include <random>

#include "kernels/core/base/thread_pool.h"
#include "kernels/core/capture/container/capture_testing.h"

namespace tfext::capture {
namespace {

std::string Described(const Packet& packet) {
  return Cat(packet.time.Nanoseconds(), " ", packet.wire_length, " ", packet.link_type, " ",
             packet.interface, " ", packet.data);
}

struct Descriptions final : PacketDigests {
  void Clear() override { texts.clear(); }
  bool Add(const Packet& packet) override {
    texts.push_back(Described(packet));
    return packet.data.size() % 50 != 0;
  }
  void Finish() override {}

  std::vector<std::string> texts;
};

struct Reading {
  // Each packet and fault, and the saved state after every thousandth of those.
  std::vector<std::string> steps;
  size_t in_runs = 0;
};

Reading Read(const std::string& content, int threads) {
  const MemoryFiles files(content);
  ThreadPool pool(threads);
  const Workers workers = pool.workers();
  CaptureReader reader;
  EXPECT_TRUE(reader.Open(files, "f").ok());
  reader.ReadAheadOn(workers);
  reader.StudyAhead([] { return std::make_unique<Descriptions>(); });
  Reading reading;
  std::vector<std::string>& steps = reading.steps;
  Packet packet;
  Status fault;
  for (Step step = Step::kItem; step != Step::kEnd;) {
    if (steps.size() % 1000 == 0) reader.Save(&steps.emplace_back());
    if (const PacketRun run = reader.NextRun(1000 - steps.size() % 1000); run.count > 0) {
      const std::string* const first =
          &static_cast<const Descriptions*>(run.digests)->texts[run.first];
      steps.insert(steps.end(), first, first + run.count);
      reading.in_runs += run.count;
    } else {
      step = reader.Next(&packet, &fault);
      if (step != Step::kEnd)
        steps.push_back(step == Step::kItem ? Described(packet) : fault.message());
    }
  }
  return reading;
}

// Some carry a capture of their own, in which a thread may take itself to be.
std::vector<std::string> Payloads(std::mt19937* random, size_t count) {
  std::vector<std::string> payloads;
  for (size_t i = 0; i < count; ++i) {
    const std::string plain = Cat(i, std::string((*random)() % 300, 'x'));
    const std::vector<std::string> inner(5, plain);
    payloads.push_back(i % 5 == 0 ? PcapOf(inner) : i % 5 == 1 ? PcapngOf(inner) : plain);
  }
  return payloads;
}

TEST(PacketRuns, GiveThePacketsFaultsAndStatesOfOneThread) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  size_t in_runs = 0;
  for (int round = 0; round < 12; ++round) {
    const std::vector<std::string> payloads = Payloads(&random, 4000);
    std::string content = round % 2 == 0 ? PcapOf(payloads) : PcapngOf(payloads);
    for (int i = 0; i < round / 2 * 100; ++i) {
      content[100 + random() % (content.size() - 100)] = static_cast<char>(random());
    }
    const Reading alone = Read(content, 1);
    const Reading shared = Read(content, 3);
    EXPECT_TRUE(shared.steps == alone.steps) << round;
    EXPECT_EQ(alone.in_runs, 0);
    in_runs += shared.in_runs;
  }
  // A long search for the end of damage ends the reading ahead.
  EXPECT_GT(in_runs, 12 * 2000);
}

TEST(PacketRuns, DoNotKeepTheInterfacesOfAnEarlierSection) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  const std::string first = PcapngOf(Payloads(&random, 3000));
  std::string second = first;
  second[36] = 101;  // The link type.
  const Reading shared = Read(first + second, 3);
  EXPECT_TRUE(shared.steps == Read(first + second, 1).steps);
  EXPECT_NE(shared.steps.back().find(" 101 0 "), std::string::npos);
}

}  // namespace
}  // namespace tfext::capture
