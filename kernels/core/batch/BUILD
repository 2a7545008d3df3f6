load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "batch",
    visibility = [
        "//kernels:edges",
        "//kernels/core:above_io",
    ],
    deps = ["//kernels/core/base"],
)
