load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "columns",
    visibility = [
        "//kernels:edges",
        "//kernels/core/arrow:__pkg__",
        "//kernels/core/text:__subpackages__",
    ],
    deps = [
        "//kernels/core/text/rows",
        "//kernels/core/text/scan",
        "//kernels/core/text/sparse",
    ],
)
