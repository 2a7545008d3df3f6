load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "media",
    replay_rounds = {"calls_fuzz": 2000},
    test_deps = ["//kernels/core/capture/timeline:timeline_testing"],
    visibility = ["//kernels/core/sources:__pkg__"],
    deps = [
        "//kernels/core/batch",
        "//kernels/core/capture/decode",
        "//kernels/core/capture/timeline",
        "//kernels/core/crypto",
        "//kernels/core/engine",
    ],
)
