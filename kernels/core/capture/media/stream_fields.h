#ifndef KERNELS_CORE_CAPTURE_MEDIA_STREAM_FIELDS_H_
#define KERNELS_CORE_CAPTURE_MEDIA_STREAM_FIELDS_H_

#include <vector>

#include "kernels/core/batch/field.h"
#include "kernels/core/capture/media/stream_context.h"

namespace tfext::capture {

// The fields of a row's `head`, which audio and video share.
template <typename F>
std::vector<F> StreamFields() {
  using Row = typename F::Row;
  return {
      F::Bytes("src_ip", [](const Row& row) { return row.head.key.route[0].ip; }),
      F::Bytes("dst_ip", [](const Row& row) { return row.head.key.route[1].ip; }),
      F::template Number<int32_t>("src_port",
                                  [](const Row& row) { return row.head.key.route[0].port; }),
      F::template Number<int32_t>("dst_port",
                                  [](const Row& row) { return row.head.key.route[1].port; }),
      F::template Number<int64_t>("ssrc", [](const Row& row) { return row.head.key.ssrc; }),
      F::template Number<int32_t>("payload_type",
                                  [](const Row& row) { return row.head.payload_type; }),
      F::Text("codec", [](const Row& row) { return FactsOf(row.head.codec).name; }).OnRequest(),
      F::Text("call_id", [](const Row& row) -> auto& { return row.head.call.id; }).OnRequest(),
      F::Text("from_uri", [](const Row& row) -> auto& { return row.head.call.from_uri; })
          .OnRequest(),
      F::Text("to_uri", [](const Row& row) -> auto& { return row.head.call.to_uri; }).OnRequest(),
      F::template Number<int32_t>("side", [](const Row& row) { return int{row.head.side}; })
          .OnRequest(),
  };
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_STREAM_FIELDS_H_
