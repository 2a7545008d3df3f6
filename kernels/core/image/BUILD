load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "image",
    visibility = ["//kernels:edges"],
    deps = ["//kernels/core/base"],
)
