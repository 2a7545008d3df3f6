load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "input",
    test_deps = ["//kernels/core/batch:batch_testing"],
    visibility = [
        "//kernels:edges",
        "//kernels/core/arrow:__pkg__",
        "//kernels/core/text:__subpackages__",
    ],
    deps = [
        "//kernels/core/engine",
        "//kernels/core/io",
        "//kernels/core/text/rows",
        "//kernels/core/text/scan",
    ],
)
