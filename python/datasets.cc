// The engine's datasets and iterators. Both Python sides describe a source through Dataset, and
// tfe.numpy also reads through it.

#include <pthread.h>

#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "kernels/core/base/thread_pool.h"
#include "kernels/core/base/value_formats.h"
#include "kernels/core/engine/iterator.h"
#include "kernels/core/sources/registry.h"
#include "python/arrays.h"

namespace tfext {
namespace {

class PythonDataset {
 public:
  explicit PythonDataset(py::handle options) : options_(ToValue(options)) {
    CheckArguments(sources::NewDataset(options_, &core_));
  }

  py::bytes EncodedOptions() const { return FormatCbor(options_); }

  py::object BatchShape() const {
    const engine::Settings& settings = core_->settings();
    if (settings.single) return py::list();
    // A batch of so many groups has any number of rows.
    const bool is_fixed =
        settings.batching.drop_remainder && Options(options_).Get("group_by").is_none();
    return FromValue(Value::List{is_fixed ? Value(settings.batching.batch_size) : Value()});
  }

  py::list Outputs(const std::vector<std::optional<int64_t>>& batch) const {
    batch::Shape shape;
    for (const auto& size : batch) shape.push_back(size.value_or(batch::kAnySize));
    py::list outputs;
    for (const batch::OutputSpec& output : core_->Outputs(batch.empty())) {
      outputs.append(FromValue(batch::Describe(output, shape)));
    }
    return outputs;
  }

  std::vector<py::bytes> Resolve(std::vector<std::string> names, Reporter* reporter) {
    RunUnlocked([&] { return core_->Resolve(files(), reporter, &names); });
    return {names.begin(), names.end()};
  }

  void Open(std::vector<std::string> paths, std::shared_ptr<Reporter> reporter,
            std::string identity) {
    reporter_ = std::move(reporter);
    RunUnlocked([&] {
      return core_->Open(files(), std::move(paths), reporter_.get(), std::move(identity));
    });
  }

  py::list Gather(const std::vector<int64_t>& positions, bool single) const {
    batch::ArraySink sink;
    RunUnlocked([&] { return core_->Gather(positions, single, {}, &sink); });
    return ToNumpy(*sink.TakeBatch());
  }

  py::list Parse(const std::vector<std::string_view>& rows, bool single) const {
    batch::ArraySink sink;
    RunUnlocked([&] { return core_->Parse(rows, single, {}, &sink); });
    return ToNumpy(*sink.TakeBatch());
  }

  const engine::Dataset& core() const { return *core_; }

  engine::EpochCounter epochs{0};

 private:
  const io::FileSystem& files() const {
    return PythonFileSystemsOf(Options(options_).Text("store"));
  }

  Value options_;
  std::shared_ptr<Reporter> reporter_;
  std::unique_ptr<engine::Dataset> core_;
};

// How many forks lie between the first process and this one. getpid() would cost a system call.
int Generation() {
  static int generation = 0;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation;
}

// Never holds its lock or waits for the reading thread while it has the GIL, which that thread may
// need in order to read a URL.
class PythonIterator {
 public:
  PythonIterator(std::shared_ptr<PythonDataset> dataset, int threads)
      : state_(std::make_unique<State>(std::move(dataset), threads)) {}

  ~PythonIterator() {
    // A forked process has the memory but not the threads, so it cannot wait for them.
    if (Generation() != generation_) static_cast<void>(state_.release());
    const std::shared_ptr<PythonDataset> dataset = state_ ? state_->dataset : nullptr;
    const py::gil_scoped_release unlocked;
    state_.reset();
  }

  // None at the end.
  py::object Next() {
    std::optional<engine::Result> result;
    while (true) {
      Use([&](engine::Iterator& core) {
        if (core.needs_start()) core.Start(NewHost());
        result = core.Next(std::chrono::milliseconds(50));
        return Status();
      });
      if (result) break;
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    }
    if (result->step == Step::kFault) Check(result->error);
    return result->step == Step::kEnd ? py::none() : py::object(ToNumpy(*result->batch));
  }

  py::bytes GetState() {
    engine::Checkpoint saved;
    Use([&](engine::Iterator& core) { return core.Save(&saved); });
    return saved.Serialize();
  }

  void SetState(const std::string& bytes) {
    engine::Checkpoint saved;
    Check(engine::Checkpoint::Parse(bytes, &saved));
    Use([&](engine::Iterator& core) { return core.Restore(saved, NewHost()); });
  }

 private:
  struct State {
    State(std::shared_ptr<PythonDataset> dataset, int threads)
        : dataset(std::move(dataset)),
          pool(threads),
          core(&this->dataset->core(), &this->dataset->epochs) {}

    std::shared_ptr<PythonDataset> dataset;
    std::mutex mutex;
    ThreadPool pool;
    engine::Iterator core;
  };

  engine::Host NewHost() {
    return {std::make_unique<batch::ArraySink>(), state_->pool.workers(), nullptr};
  }

  template <typename Work>
  void Use(const Work& work) {
    if (Generation() != generation_) {
      throw std::runtime_error("an iterator cannot be used after a fork; call iter() in the child");
    }
    RunUnlocked([&] {
      const std::lock_guard lock(state_->mutex);
      return work(state_->core);
    });
  }

  const int generation_ = Generation();
  std::unique_ptr<State> state_;
};

}  // namespace

void BindDatasets(py::module_& module) {
  py::class_<Reporter, std::shared_ptr<Reporter>>(module, "Reporter")
      .def(py::init([] { return std::make_shared<Reporter>(stderr); }))
      .def("warn", [](Reporter& self,
                      py::handle text) { self.Warn(*ToValue(py::str(text)).As<std::string>()); })
      .def("summary", [](const Reporter& self) { return FromValue(self.Summary()); });
  module.def("decode_report",
             [](const std::string& bytes) { return FromValue(ParseCbor(bytes).value()); });

  py::class_<PythonDataset, std::shared_ptr<PythonDataset>>(module, "Dataset")
      .def(py::init<py::handle>())
      .def("encoded_options", &PythonDataset::EncodedOptions)
      .def("batch_shape", &PythonDataset::BatchShape)
      .def("outputs", &PythonDataset::Outputs)
      .def("resolve", &PythonDataset::Resolve)
      .def("open", &PythonDataset::Open)
      .def(
          "length", [](const PythonDataset& self) { return self.core().Length(); },
          py::call_guard<py::gil_scoped_release>())
      .def("gather", &PythonDataset::Gather)
      .def("parse", &PythonDataset::Parse)
      .def_property(
          "epochs", [](const PythonDataset& self) { return self.epochs.load(); },
          [](PythonDataset& self, int64_t epochs) { self.epochs = epochs; });

  py::class_<PythonIterator>(module, "Iterator")
      .def(py::init<std::shared_ptr<PythonDataset>, int>())
      .def("next", &PythonIterator::Next)
      .def("get_state", &PythonIterator::GetState)
      .def("set_state", &PythonIterator::SetState);
}

}  // namespace tfext
