load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "sparse",
    test_deps = ["//kernels/core/text/input:input_testing"],
    visibility = [
        "//kernels:edges",
        "//kernels/core/text:__subpackages__",
    ],
    deps = [
        "//kernels/core/text/rows",
        "//kernels/core/text/scan",
    ],
)
