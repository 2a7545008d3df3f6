load("@rules_cc//cc:defs.bzl", "cc_library")
load("//third_party:together.bzl", "compiled_together")

SOURCES = compiled_together(
    name = "together",
    groups = {
        "captures": [
            "pcap_*.cc",
            "packet_*.cc",
            "timeline_*.cc",
        ],
        "files": ["file_*.cc"],
        "records": ["*record*.cc"],
        "sampling": [
            "read_image.cc",
            "samplers.cc",
        ],
        "text": ["text_*.cc"],
    },
)

cc_library(
    name = "kernels",
    srcs = SOURCES.srcs,
    linkstatic = True,
    textual_hdrs = SOURCES.textual_hdrs,
    visibility = ["//:__pkg__"],
    deps = [
        "//kernels/core/base",
        "//kernels/core/capture",
        "//kernels/core/image",
        "//kernels/core/record",
        "//kernels/core/text",
        "@tensorflow",
    ],
    alwayslink = True,
)
