load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "scan",
    visibility = [
        "//kernels:edges",
        "//kernels/core/text:__subpackages__",
    ],
    deps = ["//kernels/core/base"],
)
