load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "index",
    visibility = [
        "//kernels:edges",
        "//kernels/core/record:__subpackages__",
    ],
    deps = [
        "//kernels/core/io",
        "//kernels/core/record/framing",
    ],
)
