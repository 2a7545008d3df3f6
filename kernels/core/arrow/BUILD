load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "arrow",
    visibility = [
        "//kernels:edges",
        "//kernels/core/text/table:__pkg__",
    ],
    deps = [
        "//kernels/core/text/columns",
        "//kernels/core/text/input",
    ],
)
