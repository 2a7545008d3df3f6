#include "kernels/core/text/libsvm/libsvm.h"

#include <algorithm>
#include <utility>

#include "kernels/core/text/scan/numbers.h"
#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/scan/zeroed.h"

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

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// Whether a line is two or three counts: of rows, features and labels, as the files of extreme
// classification start. No row looks like that.
bool IsCountHeader(std::string_view line) {
  size_t counts = 0;
  for (Tokenizer tokens(line, ' ', nullptr); tokens.NextToken(); ++counts) {
    const std::string_view token = tokens.ReadText();
    if (!std::all_of(token.begin(), token.end(), IsDigit)) return false;
  }
  return counts == 2 || counts == 3;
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
      return {status.code(), status.message() + Hint(line, tokens)};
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
    if (options_.multilabel) text = WithSpacedLabels(text, tokens);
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
          ReadPart(*tokens, "label", Unpadded(text.substr(0, comma)), &labels_.emplace_back()));
    }
    return {};
  }

  // Extends the first token over the labels of "3, 7 , 9". In "3, 7:1" the last may be a feature or
  // a label with a weight, so it is not taken, and the comma is an error.
  static std::string_view WithSpacedLabels(std::string_view text, Tokenizer* tokens) {
    for (Tokenizer ahead = *tokens;
         ahead.NextToken() && (text.back() == ',' || ahead.rest()[0] == ',') &&
         ahead.token().find(':') == kNowhere;
         *tokens = ahead) {
      const std::string_view next = ahead.ReadText();
      text = {text.data(), static_cast<size_t>(next.data() + next.size() - text.data())};
    }
    return text;
  }

  // A guess at why the current token is not a feature.
  std::string Hint(std::string_view line, const Tokenizer& tokens) const {
    if (IsCountHeader(line)) {
      return "; labels need commas between them, and a line of counts must be its file's first";
    }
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
    const bool has_zeros = IsZeroed({raw->text.data(), raw->text.size()});
    for (size_t i = 0; i < raw->rows.size(); ++i) {
      const std::string_view row = raw->row(i);
      Status status =
          has_zeros && IsZeroed(row) ? ZeroedRow(row) : lines_->Parse(row, block->columns.data());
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

  Status ReadHead(RowCutter* cutter) override {
    RowCutter::Row row;
    if (!cutter->Find(&row) || !IsCountHeader(row.text)) return {};
    // Where it is not expected, it may be a damaged row.
    if (!options_.multilabel) {
      notice =
          Cat("the line above, ", Quoted(row.text), ", is taken for counts, and not for a row");
    }
    cutter->Pass(row);
    return {};
  }

  bool IsRow(std::string_view line) override {
    Tokenizer tokens(line, ' ', nullptr);
    if (tokens.NextToken()) return tokens.rest()[0] != '#' || IsZeroed(line);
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
