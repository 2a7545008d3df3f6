load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "table",
    replay_rounds = {"ranges_fuzz": 600},
    test_deps = ["//kernels/core/text/input:input_testing"],
    visibility = [
        "//kernels:edges",
        "//kernels/core/sources:__pkg__",
    ],
    deps = [
        "//kernels/core/arrow",
        "//kernels/core/text/columns",
        "//kernels/core/text/input",
    ],
)
