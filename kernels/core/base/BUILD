load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "base",
    visibility = [
        "//kernels:__subpackages__",
        "//python:__pkg__",
    ],
    deps = [
        "@zlib",
        "@zstd",
    ],
)
