load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "names",
    test_deps = ["//kernels/core/capture/decode:decode_testing"],
    visibility = ["//kernels/core/capture/flows:__pkg__"],
    deps = [
        "//kernels/core/base",
        "//kernels/core/crypto",
    ],
)
