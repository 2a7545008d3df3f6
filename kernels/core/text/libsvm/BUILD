load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "libsvm",
    test_deps = ["//kernels/core/text/input:input_testing"],
    visibility = ["//kernels/core/sources:__pkg__"],
    deps = [
        "//kernels/core/text/input",
        "//kernels/core/text/sparse",
    ],
)
