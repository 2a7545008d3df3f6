#include "kernels/core/engine/pipeline.h"

#include <pthread.h>

#include <algorithm>
#include <exception>
#include <new>
#include <system_error>
#include <utility>

#include "kernels/core/base/throwing.h"
#include "kernels/core/io/fetchers.h"
#include "kernels/core/io/remote.h"

namespace tfext::engine {
namespace {

BatchOptions StartingAt(int64_t first_epoch, BatchOptions options) {
  options.first_epoch = first_epoch;
  return options;
}

}  // namespace

Pipeline::Pipeline(const Dataset& dataset, int64_t first_epoch, Host host)
    : host_(std::move(host)),
      faults_(dataset.reporter(), dataset.settings().skip_faults, dataset.settings().max_errors),
      source_(dataset.NewSource(Completed(dataset.Context()))),
      batcher_(source_.get(), &faults_, StartingAt(first_epoch, dataset.settings().batching),
               host_.splits) {}

Pipeline::~Pipeline() {
  abandoned_ = true;
  queue_.Close();
  if (thread_.joinable()) thread_.join();
}

SourceContext Pipeline::Completed(SourceContext context) {
  context.faults = &faults_;
  context.sink = host_.sink.get();
  const bool is_remote = io::AnyIsRemote(*context.paths);
  context.workers = is_remote ? io::AbandonableRequests::PassedOnTo(host_.workers) : host_.workers;
  context.progress = [this](uint64_t) {
    return abandoned_ ? Status(Code::kCancelled, "the iterator was cancelled") : Status();
  };
  return context;
}

Status Pipeline::Restore(std::string_view position, Bookmark* restored) {
  Status status = WithoutThrowing([&] { return batcher_.Restore(position); });
  *restored = batcher_.bookmark();
  return status;
}

std::optional<Result> Pipeline::Next(std::chrono::milliseconds patience) {
  if (!thread_.joinable()) {
    PrepareToThrow();
    try {
      thread_ = std::thread([this] { Run(); });
    } catch (const std::system_error& error) {
      const Status status(Code::kResourceExhausted, Cat("cannot start a thread: ", error.what()));
      return Result{Step::kFault, nullptr, status, {}};
    }
  }
  std::optional<Result> result = queue_.Pop(patience);
  if (result || !queue_.IsDrained()) return result;
  return Result{Step::kFault, nullptr, broken_, {}};
}

void Pipeline::Run() {
  pthread_setname_np(pthread_self(), "tfe_read_ahead");
  PrepareToThrow();
  const io::AbandonableRequests requests(&abandoned_);
  Status failure = WithoutThrowing([this] {
    for (bool more = true; more;) {
      Result result = Produce();
      const size_t bytes = result.batch ? result.batch->bytes() : 0;
      more = result.step != Step::kEnd;
      more = queue_.Push(std::move(result), bytes) && more;
    }
    return Status();
  });
  if (!failure.ok()) Break(std::move(failure));
}

Result Pipeline::Produce() {
  Result result;
  result.step = batcher_.Next(&result.error);
  if (result.step == Step::kItem) {
    result.error = source_->Emit(host_.sink.get());
    result.batch = host_.sink->TakeBatch();
    if (result.error.ok()) {
      result.error = batcher_.upcoming_error();
    } else {
      result.step = Step::kFault;
      result.batch.reset();
    }
  }
  result.position = batcher_.bookmark();
  return result;
}

void Pipeline::Break(Status error) {
  // The source may hold the last free memory, and the consumer needs some to raise the error.
  source_.reset();
  host_.sink.reset();
  broken_ = std::move(error);
  queue_.Close();
}

}  // namespace tfext::engine
