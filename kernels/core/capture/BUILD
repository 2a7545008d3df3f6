load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "capture",
    visibility = [
        "//kernels:__pkg__",
        "//python:__pkg__",
    ],
    deps = [
        "//kernels/core/base",
    ],
)
