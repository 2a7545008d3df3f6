#include "kernels/core/text/sparse/key_values.h"

#include <algorithm>

#include "kernels/core/base/fingerprint.h"
#include "kernels/core/text/scan/numbers.h"
#include "kernels/core/text/scan/row_scanner.h"
#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {
namespace {

class KeyValuesParser final : public LineParser {
 public:
  explicit KeyValuesParser(const KeyFormat& format)
      : format_(format),
        buckets_(format.num_buckets),
        scans_(format.vectors != kNoVectors && format.kind == KeyKind::kInteger &&
               format.colon != ' ' && format.colon != '\t') {}

  Status Parse(std::string_view line, Column* column) override {
    Tokenizer tokens(line, format_.delimiter, format_.delimiter_argument);
    const size_t most = RowScanner::RoomFor(line);
    int64_t* const ids = column->ids.Room(most);
    auto* const weights = reinterpret_cast<float*>(column->values.Room(most * sizeof(float)));
    size_t count = scans_ && tokens.NextToken() ? Scan(tokens.rest(), ids, weights) : 0;
    for (const bool scanned = count > 0; !scanned && tokens.NextToken(); ++count) {
      TFEXT_RETURN_IF_ERROR(ReadToken(&tokens, ids + count, weights + count));
    }
    if (format_.num_buckets > 0) {
      for (size_t i = 0; i < count; ++i) ids[i] = buckets_.Of(ids[i]);
    }
    column->ids.Extend(count);
    column->ExtendValues<float>(count);
    column->splits.Append(static_cast<int64_t>(column->ids.size()));
    return {};
  }

 private:
  // Reads a row in which every key has a weight, or none has.
  size_t Scan(std::string_view row, int64_t* ids, float* weights) {
    auto* const keys = reinterpret_cast<uint64_t*>(ids);
    if (format_.colon && row.find(*format_.colon) != std::string_view::npos) {
      return scanner_.ReadPairs(row, format_.delimiter, *format_.colon, keys, weights);
    }
    const size_t count = scanner_.ReadList(row, format_.delimiter, keys);
    std::fill_n(weights, count, 1.0F);
    return count;
  }

  Status ReadToken(Tokenizer* tokens, int64_t* id, float* weight) const {
    std::string_view key = tokens->ReadText();
    if (key.empty()) return tokens->Reject("it is empty");
    *weight = 1;
    // The last one, since a string key may hold others.
    const size_t colon = format_.colon ? key.rfind(*format_.colon) : std::string_view::npos;
    if (colon != std::string_view::npos) {
      const std::string_view value = Unpadded(key.substr(colon + 1));
      key = Unpadded(key.substr(0, colon));
      if (key.empty()) return tokens->Reject("it has no key");
      if (value.empty()) return tokens->Reject("it has no value");
      if (const NumberError error = ParseNumberQuickly(value, weight);
          error != NumberError::kNone) {
        const bool hashed = format_.kind == KeyKind::kHash;
        return tokens->RejectPart(value, NumberProblem<float>(value, error) +
                                             (hashed ? "; kv_delim=None takes it for a key" : ""));
      }
    }
    return ReadKey(*tokens, key, id);
  }

  Status ReadKey(const Tokenizer& tokens, std::string_view key, int64_t* id) const {
    if (format_.vocabulary != nullptr) {
      return format_.vocabulary->Find(key, id) ? Status()
                                               : tokens.Reject(Vocabulary::UnknownWord(key));
    }
    uint64_t bits = 0;
    if (format_.kind == KeyKind::kHash) {
      bits = Fingerprint(key);
    } else if (format_.kind == KeyKind::kHex) {
      const NumberError error = ParseHex(key, &bits);
      if (error != NumberError::kNone) return tokens.RejectPart(key, HexProblem(key, error));
    } else {
      // A 64-bit hash is often written with a sign.
      int64_t negative = 0;
      const NumberError error =
          key[0] == '-' ? ParseNumber(key, &negative) : ParseNumber(key, &bits);
      if (error != NumberError::kNone) {
        const char* const problem =
            error == NumberError::kMalformed ? " is not an integer" : " overflows 64 bits";
        return tokens.RejectPart(key, Cat(Quoted(key), problem, R"(; see key="hex" or "hash")"));
      }
      bits |= static_cast<uint64_t>(negative);
    }
    *id = static_cast<int64_t>(bits);
    return {};
  }

  const KeyFormat format_;
  const Buckets buckets_;
  const bool scans_;
  RowScanner scanner_{format_.vectors};
};

}  // namespace

std::unique_ptr<LineParser> NewKeyValuesParser(const KeyFormat& format) {
  return std::make_unique<KeyValuesParser>(format);
}

}  // namespace tfext::text
