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
