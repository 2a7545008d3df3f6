load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "image",
    visibility = ["//kernels:__pkg__"],
    deps = [
        "//kernels/core/base",
    ],
)
