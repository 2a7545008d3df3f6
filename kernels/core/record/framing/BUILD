load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "framing",
    visibility = [
        "//kernels:edges",
        "//kernels/core/record:__subpackages__",
    ],
    deps = [
        "//kernels/core/base",
        "//kernels/core/io",
    ],
)
