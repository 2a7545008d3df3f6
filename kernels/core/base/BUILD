load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "base",
    visibility = [
        "//kernels:edges",
        "//kernels/core:__subpackages__",
    ],
    deps = [
        "@isal",
        "@json",
    ],
)
