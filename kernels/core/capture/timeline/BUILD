load("@rules_cc//cc:defs.bzl", "cc_library")
load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "timeline",
    test_deps = [
        "//kernels/core/batch:batch_testing",
        "//kernels/core/capture/decode:decode_testing",
    ],
    visibility = ["//kernels/core/capture:__subpackages__"],
    deps = [
        "//kernels/core/batch",
        "//kernels/core/capture/packets",
        "//kernels/core/engine",
    ],
)

# The two headers that need nothing else of this folder, for the fragments that packets/ keeps.
cc_library(
    name = "state",
    hdrs = [
        "archive.h",
        "recency_map.h",
    ],
    visibility = ["//kernels/core/capture/packets:__pkg__"],
    deps = ["//kernels/core/base"],
)
