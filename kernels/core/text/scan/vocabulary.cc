#include "kernels/core/text/scan/vocabulary.h"

#include <algorithm>
#include <string>
#include <vector>

namespace tfext::text {

Vocabulary::Vocabulary(Options& options)
    : oov_buckets_(options.Integer("oov_buckets", {0, int64_t{1} << 62U}, 1)),
      buckets_(oov_buckets_) {
  const std::vector<std::string> words = options.Texts("vocabulary");
  // Keras's get_vocabulary() starts with a token for each bucket, and Keras takes that back.
  const auto is_token = [](const std::string& word) { return word == "[UNK]"; };
  const auto tokens = std::find_if_not(words.begin(), words.end(), is_token) - words.begin();
  if (tokens != 0 && tokens != oov_buckets_) {
    options.Fail("the vocabulary starts with ", tokens, R"( times "[UNK]", and oov_buckets is )",
                 oov_buckets_);
  }
  for (size_t i = tokens; i < words.size() && options.ok(); ++i) {
    const size_t first = tokens + words_.Add(words[i], Fingerprint(words[i]));
    if (first != i) {
      options.Fail("the vocabulary has ", Quoted(words[i]), " twice, at ", first, " and ", i);
    }
  }
}

}  // namespace tfext::text
