load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "flows",
    replay_rounds = {"details_fuzz": 1000},
    test_deps = [
        "//kernels/core/capture/names:names_testing",
        "//kernels/core/capture/timeline:timeline_testing",
    ],
    visibility = [
        "//kernels/core/sources:__pkg__",
        "//python:__pkg__",
    ],
    deps = [
        "//kernels/core/batch",
        "//kernels/core/capture/decode",
        "//kernels/core/capture/names",
        "//kernels/core/capture/packets",
        "//kernels/core/capture/timeline",
        "//kernels/core/crypto",
        "//kernels/core/engine",
    ],
)
