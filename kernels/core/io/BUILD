load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "io",
    visibility = [
        "//kernels:edges",
        "//kernels/core:above_io",
        "//kernels/core/testing:__pkg__",
    ],
    deps = [
        "//kernels/core/base",
        "@bzip2",
        "@isal",
        "@lz4",
        "@lzma",
        "@zlib",
        "@zstd",
    ],
)
