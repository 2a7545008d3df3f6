load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "engine",
    visibility = [
        "//kernels:edges",
        "//kernels/core:formats",
        "//kernels/core/sources:__pkg__",
    ],
    deps = [
        "//kernels/core/base",
        "//kernels/core/batch",
        "//kernels/core/io",
    ],
)
