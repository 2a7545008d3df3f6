load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "parse",
    test_deps = ["//kernels/core/batch:batch_testing"],
    visibility = [
        "//kernels/core/record:__subpackages__",
        "//kernels/core/sources:__pkg__",
    ],
    deps = [
        "//kernels/core/batch",
        "//kernels/core/record/example",
        "//kernels/core/record/framing",
    ],
)
