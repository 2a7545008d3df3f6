load("@rules_cc//cc:defs.bzl", "cc_library")

package(
    default_testonly = True,
    default_visibility = ["//kernels/core:__subpackages__"],
)

cc_library(
    name = "testing",
    hdrs = [
        "fuzzing.h",
        "memory_files.h",
    ],
    deps = [
        "//kernels/core/base",
        "@zlib",
        "@zstd",
    ],
)

cc_library(
    name = "replay_main",
    srcs = ["replay_main.cc"],
    linkstatic = True,
    deps = [":testing"],
)
