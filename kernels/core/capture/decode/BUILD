load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "decode",
    visibility = [
        "//kernels:edges",
        "//kernels/core/capture:__subpackages__",
        "//kernels/core/sources:__pkg__",
    ],
    deps = [
        "//kernels/core/base",
        "//kernels/core/batch",
        "//kernels/core/capture/container",
    ],
)
