#include "kernels/core/text/key_values.h"

#include <algorithm>

#include "kernels/core/text/numbers.h"
#include "kernels/core/text/sparse_rows.h"
#include "kernels/core/text/tokenizer.h"

namespace tfext {
namespace {

class KeyValuesParser final : public LineParser {
 public:
  explicit KeyValuesParser(const KeyFormat& format)
      : format_(format),
        buckets_(format.num_buckets),
        scans_(format.vectors && format.kind == KeyKind::kInteger) {}

  Status Parse(std::string_view line, Column* column) override {
    Tokenizer tokens(line, format_.delimiter, format_.delimiter_argument);
    // A token and its delimiter take two bytes or more.
    const size_t most = line.size() / 2 + 2;
    int64_t* const ids = column->ids.Room(most);
    auto* const weights = reinterpret_cast<float*>(column->values.Room(most * sizeof(float)));
    if (scans_) padded_.Reset(&tokens, format_.delimiter);
    size_t count = 0;
    while (tokens.NextToken()) {
      const size_t scanned = scans_ ? Scan(ids + count, weights + count) : 0;
      if (scanned == 0) TFEXT_RETURN_IF_ERROR(ReadToken(&tokens, ids + count, weights + count));
      count += std::max<size_t>(scanned, 1);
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
  size_t Scan(int64_t* ids, float* weights) {
    const TokenRun start = {{}, {}, format_.delimiter, format_.colon.value_or(0), 0, UINT64_MAX};
    return padded_.Advance(start, [&](TokenRun* run) {
      if (const size_t pairs = format_.colon ? ScanPairs(run, ids, weights) : 0) return pairs;
      const size_t keys = ScanIds(run, ids);
      std::fill_n(weights, keys, 1.0F);
      return keys;
    });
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
    uint64_t bits = 0;
    if (format_.kind == KeyKind::kHash) {
      bits = format_.hash(key.data(), key.size());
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
  PaddedTokens padded_;
};

}  // namespace

std::unique_ptr<LineParser> NewKeyValuesParser(const KeyFormat& format) {
  return std::make_unique<KeyValuesParser>(format);
}

}  // namespace tfext
