load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "rows",
    visibility = [
        "//kernels:edges",
        "//kernels/core/text:__subpackages__",
    ],
    deps = [
        "//kernels/core/batch",
        "//kernels/core/text/scan",
    ],
)
