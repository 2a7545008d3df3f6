#include "kernels/core/engine/settings.h"

#include <algorithm>

namespace tfext::engine {
namespace {

Shard ReadShard(Options& options) {
  const Value& given = options.Get("shard");
  if (given.is_none()) return {};
  const auto* pair = given.As<Value::List>();
  if (pair == nullptr || pair->size() != 2) {
    options.FailType("shard", "(index, count) or an InputContext", given);
    return {};
  }
  const int64_t count = options.CheckInteger("shard's count", (*pair)[1], {1});
  return {options.CheckInteger("shard's index", (*pair)[0], {0, count - 1}), count};
}

}  // namespace

Settings::Settings(Options& options) : shard(ReadShard(options)), subset(options) {
  const int64_t batch_size = options.OptionalInteger("batch_size", {0}).value_or(0);
  single = batch_size == 0;
  batching.batch_size = std::max<int64_t>(batch_size, 1);
  batching.drop_remainder = options.Flag("drop_remainder");

  skip_faults = options.Choice("on_error", {"raise", "skip"}) == 1;
  if (const auto limit = options.OptionalInteger("max_errors", {0})) {
    max_errors = *limit;
    if (!skip_faults) options.Fail(R"(max_errors needs on_error="skip")");
  }

  // The engine counts epochs for what it takes to be shuffled. A source in stored order asks for
  // that if its epochs differ in another way.
  shuffle = options.Flag("shuffle");
  shuffle |= options.Flag("counts_epochs");
  seed = options.Integer("seed", {INT64_MIN}, 0);
  const bool endless = options.IsNone("epochs");
  batching.epochs =
      endless ? BatchOptions::kEndless : options.Integer("epochs", {0, int64_t{1} << 40U}, 1);
  batching.first_epoch = options.Integer("first_epoch", {0, int64_t{1} << 61U});
}

}  // namespace tfext::engine
