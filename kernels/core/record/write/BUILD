load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "write",
    visibility = ["//kernels:edges"],
    deps = [
        "//kernels/core/record/example",
        "//kernels/core/record/index",
        "@zlib",
    ],
)
