load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//third_party:together.bzl", "compiled_together")

SOURCES = compiled_together(
    name = "together",
    groups = {"module": ["*.cc"]},
)

# tensorflow_ext._native. The interpreter supplies Python's symbols, so there is no -z defs.
cc_binary(
    name = "_native.so",
    srcs = SOURCES.srcs,
    linkopts = [
        "-Wl,--exclude-libs,ALL",
        "-Wl,--strip-all",
    ],
    linkshared = True,
    deps = [
        ":parts",
        "//kernels/core/base",
        "//kernels/core/capture",
        "//kernels/core/record",
        "//kernels/core/text",
        "@pybind11",
    ],
)

cc_library(
    name = "parts",
    textual_hdrs = SOURCES.textual_hdrs,
)
