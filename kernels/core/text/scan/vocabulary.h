#ifndef KERNELS_CORE_TEXT_SCAN_VOCABULARY_H_
#define KERNELS_CORE_TEXT_SCAN_VOCABULARY_H_

#include <cstdint>
#include <string_view>

#include "kernels/core/base/fingerprint.h"
#include "kernels/core/base/options.h"
#include "kernels/core/text/scan/buckets.h"
#include "kernels/core/text/scan/word_table.h"

namespace tfext::text {

// Numbers words as Keras's StringLookup does: first the buckets for unknown words, then the known.
class Vocabulary {
 public:
  // Reads the options `vocabulary` and `oov_buckets`.
  explicit Vocabulary(Options& options);

  // False for an unknown word if there is no bucket for it.
  bool Find(std::string_view word, int64_t* id) const {
    const uint64_t hash = Fingerprint(word);
    const int64_t number = words_.Find(word, hash);
    *id = number == WordTable::kAbsent ? buckets_.Of(hash) : oov_buckets_ + number;
    return number != WordTable::kAbsent || oov_buckets_ > 0;
  }

  static std::string UnknownWord(std::string_view word) {
    return Quoted(word) + " is not in the vocabulary, and oov_buckets is 0";
  }

 private:
  int64_t oov_buckets_;
  Buckets buckets_;
  WordTable words_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_VOCABULARY_H_
