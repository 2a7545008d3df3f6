load("@rules_cc//cc:defs.bzl", "cc_binary")

# tensorflow_ext._native. The interpreter supplies Python's symbols, so there is no -z defs.
cc_binary(
    name = "_native.so",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    linkopts = [
        "-Wl,--exclude-libs,ALL",
        "-Wl,--strip-all",
    ],
    linkshared = True,
    deps = [
        "//kernels/core/base",
        "//kernels/core/capture",
        "//kernels/core/record",
        "//kernels/core/text",
        "@pybind11",
    ],
)
