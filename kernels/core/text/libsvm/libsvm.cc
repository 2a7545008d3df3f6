#include "kernels/core/text/libsvm/libsvm.h"

#include <algorithm>
#include <utility>

#include "kernels/core/text/scan/numbers.h"
#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

RowFormat FeatureFormat(const LibsvmOptions& options) {
  RowFormat format;
  format.syntax = options.ffm ? RowSyntax::kFieldKeyValues : RowSyntax::kKeyValues;
  format.type = options.type;
  format.delimiter = ' ';
  format.max_id = options.max_id;
  format.duplicates = options.duplicates;
  format.index_base = options.index_base;
  format.vectors = options.vectors;
  return format;
}

template <typename T>
Status ReadPart(const Tokenizer& tokens, const char* name, std::string_view part, T* value) {
  const NumberError error = ParseNumberQuickly(part, value);
  if (error == NumberError::kNone) return {};
  return tokens.RejectPart(part, Cat("the ", name, " ", NumberProblem<T>(part, error)));
}

template <typename T>
class LibsvmParser final : public LineParser {
 public:
  explicit LibsvmParser(const LibsvmOptions& options)
      : options_(options), features_(SparseRowParser::For(FeatureFormat(options))) {}

  Status Parse(std::string_view line, Column* columns) override {
    line = line.substr(0, line.find('#'));
    Tokenizer tokens(line, ' ', nullptr);
    T weight = 1;
    TFEXT_RETURN_IF_ERROR(ReadLabels(&tokens, &weight));
    int64_t qid = -1;
    if (tokens.NextToken() && StartsWith(tokens.rest(), "qid:")) {
      TFEXT_RETURN_IF_ERROR(ReadPart(tokens, "qid", tokens.ReadText().substr(4), &qid));
    }
    if (const Status status = features_->ParseRest(&tokens, columns); !status.ok()) {
      return {status.code(), status.message() + Hint(tokens)};
    }
    Column* const label = columns + (options_.ffm ? 2 : 1);
    std::copy(labels_.begin(), labels_.end(), label->ExtendValues<T>(labels_.size()));
    if (options_.multilabel) {
      label->splits.Append(static_cast<int64_t>(label->values.size() / sizeof(T)));
    }
    *label[1].ExtendValues<int64_t>(1) = qid;
    *label[2].ExtendValues<T>(1) = weight;
    return {};
  }

 private:
  Status ReadLabels(Tokenizer* tokens, T* weight) {
    labels_.clear();
    const std::string_view line = tokens->rest();
    if (!tokens->NextToken()) return options_.multilabel ? Status() : tokens->Reject("no label");
    const bool indented = tokens->rest().size() < line.size();
    std::string_view text = tokens->ReadText();
    if (const size_t colon = text.find(':'); colon != kNowhere) {
      // A row without labels starts with a feature, which looks like label:weight.
      if (options_.multilabel && text.find(',') > colon) {
        tokens->Rewind(line);
        return {};
      }
      if (indented && !options_.multilabel) {
        return tokens->Reject("the label is missing; multilabel=True reads rows without one");
      }
      TFEXT_RETURN_IF_ERROR(ReadPart(*tokens, "weight", text.substr(colon + 1), weight));
      text = text.substr(0, colon);
    }
    for (size_t comma = 0; comma != kNowhere; text.remove_prefix(comma + 1)) {
      comma = text.find(',');
      if (comma != kNowhere && !options_.multilabel) {
        return tokens->Reject("the label has a comma; multilabel=True reads a list of labels");
      }
      TFEXT_RETURN_IF_ERROR(
          ReadPart(*tokens, "label", text.substr(0, comma), &labels_.emplace_back()));
    }
    return {};
  }

  // A guess at why the current token is not a feature.
  std::string Hint(const Tokenizer& tokens) const {
    const std::string_view token = tokens.token();
    if (StartsWith(token, "qid:")) return "; qid must follow the label";
    const auto colons = std::count(token.begin(), token.end(), ':');
    if (colons == 2 && !options_.ffm) return "; ffm=True reads field:id:value";
    if (colons == 1 && options_.ffm) return "; ffm=True asks for field:id:value";
    const bool just_too_large = options_.index_base == 0 && options_.max_id >= 0 && !options_.ffm &&
                                StartsWith(token, Cat(options_.max_id, ":"));
    return just_too_large ? "; index_base=1 reads ids that count from 1" : "";
  }

  const LibsvmOptions options_;
  const std::unique_ptr<SparseRowParser> features_;
  std::vector<T> labels_;
};

class LibsvmRowsParser final : public RowsParser {
 public:
  explicit LibsvmRowsParser(const LibsvmOptions& options) : lines_(NewLibsvmParser(options)) {}

  void Parse(RawRows* raw, Block* block) override {
    for (size_t i = 0; i < raw->rows.size(); ++i) {
      Status status = lines_->Parse(raw->row(i), block->columns.data());
      if (!status.ok()) block->bad_rows.push_back({i, std::move(status), false});
    }
  }

 private:
  std::unique_ptr<LineParser> lines_;
};

class LibsvmFormat final : public TextFormat {
 public:
  explicit LibsvmFormat(const LibsvmOptions& options) : options_(options) {}

  std::vector<batch::OutputSpec> outputs() const override { return LibsvmOutputs(options_); }

  Status ReadHead(RowCutter*) override { return {}; }

  bool IsRow(std::string_view line) override {
    Tokenizer tokens(line, ' ', nullptr);
    if (tokens.NextToken()) return tokens.rest()[0] != '#';
    return false;
  }

  std::unique_ptr<RowsParser> NewParser() const override {
    return std::make_unique<LibsvmRowsParser>(options_);
  }

 private:
  LibsvmOptions options_;
};

}  // namespace

std::vector<batch::OutputSpec> LibsvmOutputs(const LibsvmOptions& options) {
  using batch::Layout;
  const batch::Shape list = {batch::kAnySize};
  std::vector<batch::OutputSpec> outputs = {
      {"features", options.type, {options.max_id}, Layout::kSparse}};
  if (options.ffm) outputs.push_back({"fields", batch::Type::kInt64, list, Layout::kSparseValues});
  outputs.push_back({"label", options.type, options.multilabel ? list : batch::Shape(),
                     options.multilabel ? Layout::kRagged : Layout::kDense});
  outputs.push_back({"qid", batch::Type::kInt64, {}});
  outputs.push_back({"weight", options.type, {}});
  return outputs;
}

std::unique_ptr<LineParser> NewLibsvmParser(const LibsvmOptions& options) {
  if (options.type == batch::Type::kFloat64) return std::make_unique<LibsvmParser<double>>(options);
  return std::make_unique<LibsvmParser<float>>(options);
}

std::unique_ptr<TextFormat> NewLibsvmFormat(const LibsvmOptions& options) {
  return std::make_unique<LibsvmFormat>(options);
}

}  // namespace tfext::text
