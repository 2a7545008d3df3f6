load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "read",
    test_deps = ["//kernels/core/record/parse:parse_testing"],
    visibility = [
        "//kernels:edges",
        "//kernels/core/sources:__pkg__",
    ],
    deps = [
        "//kernels/core/engine",
        "//kernels/core/record/index",
        "//kernels/core/record/manifest",
        "//kernels/core/record/parse",
    ],
)
