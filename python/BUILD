load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//third_party:together.bzl", "compiled_together")

SOURCES = compiled_together(
    name = "together",
    groups = {
        "arrow": ["arrow_decoder.cc"],
        "reading": [
            "arguments.cc",
            "arrays.cc",
            "datasets.cc",
            "module.cc",
            "packets.cc",
            "values.cc",
        ],
        "storage": [
            "file_systems.cc",
            "inspection.cc",
            "manifests.cc",
            "tables.cc",
            "writer.cc",
        ],
    },
)

# tensorflow_ext._native. The interpreter supplies Python's symbols, so there is no -z defs.
cc_binary(
    name = "_native.so",
    srcs = SOURCES.srcs,
    linkopts = ["-Wl,--exclude-libs,ALL"],
    linkshared = True,
    deps = [
        ":parts",
        "//kernels/core/arrow",
        "//kernels/core/base",
        "//kernels/core/batch",
        "//kernels/core/capture/container",
        "//kernels/core/capture/decode",
        "//kernels/core/capture/flows",
        "//kernels/core/capture/packets",
        "//kernels/core/engine",
        "//kernels/core/io",
        "//kernels/core/record/example",
        "//kernels/core/record/framing",
        "//kernels/core/record/index",
        "//kernels/core/record/manifest",
        "//kernels/core/record/read",
        "//kernels/core/record/write",
        "//kernels/core/sources",
        "//kernels/core/text/columns",
        "//kernels/core/text/input",
        "//kernels/core/text/table",
        "@pybind11",
    ],
)

cc_library(
    name = "parts",
    textual_hdrs = SOURCES.textual_hdrs,
)
