#include "kernels/core/capture/packets/selection.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/core/capture/container/capture_reader.h"
#include "kernels/core/io/paths.h"
#include "kernels/core/io/streams.h"

namespace tfext::capture {
namespace {

LabelRule::End ReadEnd(Options& options, const std::string& prefix) {
  LabelRule::End end;
  end.ip_version = options.Integer(prefix + "version", {0, 6});
  options.Text(prefix + "first").copy(reinterpret_cast<char*>(end.first.data()), end.first.size());
  options.Text(prefix + "last").copy(reinterpret_cast<char*>(end.last.data()), end.last.size());
  end.port = options.OptionalInteger(prefix + "port", {0, UINT16_MAX});
  return end;
}

// Users' splits depend on these bytes, so they must never change.
double DrawOf(const FlowKey& key, bool with_ports) {
  char bytes[37];
  std::memcpy(bytes, key.ips.data(), 32);
  Store(key.ports[0], bytes + 32);
  Store(key.ports[1], bytes + 34);
  bytes[36] = static_cast<char>(key.protocol);
  return engine::Subset::DrawOfKey({bytes, with_ports ? sizeof bytes : 32});
}

Status AddTree(const io::FileSystem& files, const std::string& folder, int depth,
               std::vector<std::string>* found) {
  constexpr int kMaxDepth = 16;
  if (depth > kMaxDepth) {
    return InvalidArgument(folder, ": folders are nested more than ", kMaxDepth,
                           " deep; does a link lead in a circle?");
  }
  std::vector<std::string> names;
  if (io::ListDataFiles(files, folder, IsCapture, &names).ok()) found->push_back(folder);
  names.clear();
  TFEXT_RETURN_IF_ERROR(files.List(folder, &names));
  std::sort(names.begin(), names.end());
  for (const std::string& name : names) {
    const std::string path = io::JoinPath(folder, name);
    if (StartsWith(name, ".") || files.Kind(path) != io::PathKind::kDirectory) continue;
    TFEXT_RETURN_IF_ERROR(AddTree(files, path, depth + 1, found));
  }
  return {};
}

}  // namespace

bool LabelRule::End::Fits(const FlowKey& key, unsigned side) const {
  if (port && (key.ip_version == 0 || *port != key.ports[side])) return false;
  return ip_version == 0 ||
         (ip_version == key.ip_version && first <= key.ips[side] && key.ips[side] <= last);
}

LabelRule::LabelRule(Options& options)
    : text(options.Text("text")),
      label(static_cast<int32_t>(options.Integer("label", {0, INT32_MAX}))),
      ends{ReadEnd(options, "src_"), ReadEnd(options, "dst_")},
      protocol(options.OptionalInteger("protocol", {0, UINT8_MAX})),
      start_ns(options.OptionalInteger("start_ns", {INT64_MIN})),
      end_ns(options.OptionalInteger("end_ns", {INT64_MIN})) {}

bool LabelRule::Fits(const FlowKey& key, int64_t time) const {
  if ((start_ns && time < *start_ns) || (end_ns && time >= *end_ns)) return false;
  if (protocol && (key.ip_version == 0 || *protocol != key.protocol)) return false;
  return (ends[0].Fits(key, 0) && ends[1].Fits(key, 1)) ||
         (ends[0].Fits(key, 1) && ends[1].Fits(key, 0));
}

Selection::Selection(Options& options)
    : by(static_cast<By>(options.Choice("subset_by", {"flow", "hosts", "file"}))),
      has_subset(!options.Get("subset").is_none()) {
  if (has_subset) description = Cat(" by ", static_cast<int>(by));
  if (const Value& given = options.Get("file_labels"); given.As<Value::List>() != nullptr) {
    has_labels = true;
    description += " labels " + given.Repr();
    for (const Value& label : *given.As<Value::List>()) {
      file_labels.push_back(
          static_cast<int32_t>(options.CheckInteger("a label", label, {0, INT32_MAX})));
    }
  } else if (!options.Get("label_rules").is_none()) {
    has_labels = true;
    options.ForEach("label_rules",
                    [&](Options& rule) { description += " " + rules.emplace_back(rule).text; });
  }
}

Status Selection::CheckFiles(size_t count) const {
  if (file_labels.empty() || file_labels.size() == count) return {};
  return InvalidArgument("there are labels for ", file_labels.size(), " files, and ", count,
                         " files");
}

Selector::Selector(const Selection& selection, const engine::SourceContext& context)
    : selection_(selection), subset_(context.subset), reporter_(context.reporter) {
  if (!selection.has_subset || draws_keys()) return;
  for (const std::string& path : *context.paths) {
    file_draws_.push_back(engine::Subset::DrawOfKey(io::BaseName(path)));
  }
}

// A file's number may come from a checkpoint, so it is not trusted.
bool Selector::Draws(const FlowKey& key, int32_t file) const {
  return subset_.Holds(draws_keys() ? DrawOf(key, selection_.by == Selection::By::kFlow)
                                    : file_draws_.at(file));
}

int32_t Selector::LabelOf(const FlowKey& key, int64_t time, int32_t file) {
  if (!selection_.file_labels.empty()) return selection_.file_labels.at(file);
  for (uint32_t i = 0; i < selection_.rules.size(); ++i) {
    if (!selection_.rules[i].Fits(key, time)) continue;
    Use(i);
    return selection_.rules[i].label;
  }
  return -1;
}

uint32_t Selector::GroupOf(int32_t file) const {
  if (!file_draws_.empty()) return file;
  return selection_.file_labels.empty() ? 0 : selection_.file_labels.at(file);
}

// True the first time.
bool Selector::Use(uint32_t rule) {
  const auto place = std::lower_bound(used_.begin(), used_.end(), rule);
  if (place != used_.end() && *place == rule) return false;
  used_.insert(place, rule);
  return true;
}

void Selector::WarnOfUnusedRules() {
  for (uint32_t i = 0; i < selection_.rules.size(); ++i) {
    if (!Use(i) || reporter_ == nullptr) continue;
    const LabelRule& rule = selection_.rules[i];
    const std::string message =
        Cat(rule.text, " matches nothing", i > 0 ? " that the rules before it leave" : "",
            rule.start_ns || rule.end_ns ? "; check the time zone of its times" : "");
    reporter_->WarnOnce(message, message);
  }
}

Status SearchSubfolders(const io::FileSystem& files, std::vector<std::string>* names) {
  std::vector<std::string> found;
  for (const std::string& name : *names) {
    std::vector<std::string> matches = {name};
    if (!io::IsStream(name)) {
      TFEXT_RETURN_IF_ERROR(io::MatchPattern(files, name, IsCapture, &matches));
    }
    const size_t before = found.size();
    bool has_folder = false;
    for (const std::string& match : matches) {
      if (files.Kind(match) == io::PathKind::kDirectory) {
        has_folder = true;
        TFEXT_RETURN_IF_ERROR(AddTree(files, match, 0, &found));
      } else {
        found.push_back(match);
      }
    }
    if (has_folder && found.size() > before) continue;
    // Resolving the name itself orders a pattern's files, or says that there are none.
    found.resize(before);
    found.push_back(name);
  }
  names->swap(found);
  return {};
}

}  // namespace tfext::capture
