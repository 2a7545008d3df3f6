load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "packets",
    visibility = [
        "//kernels/core/capture:__subpackages__",
        "//kernels/core/sources:__pkg__",
        "//python:__pkg__",
    ],
    deps = [
        "//kernels/core/batch",
        "//kernels/core/capture/container",
        "//kernels/core/capture/decode",
        "//kernels/core/capture/timeline:state",
        "//kernels/core/engine",
    ],
)
