load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "example",
    visibility = [
        "//kernels:edges",
        "//kernels/core/record:__subpackages__",
    ],
    deps = [
        "//kernels/core/batch",
        "//kernels/core/record/framing",
    ],
)
