load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "sources",
    test_deps = [
        "//kernels/core/batch:batch_testing",
        "//kernels/core/capture/container:container_testing",
        "//kernels/core/capture/decode:decode_testing",
        "//kernels/core/record/parse:parse_testing",
    ],
    visibility = ["//kernels:edges"],
    deps = [
        "//kernels/core/capture/flows",
        "//kernels/core/capture/media",
        "//kernels/core/capture/packets",
        "//kernels/core/engine",
        "//kernels/core/record/read",
        "//kernels/core/text/libsvm",
        "//kernels/core/text/table",
    ],
)
