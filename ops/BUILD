load("@rules_cc//cc:defs.bzl", "cc_library")
load("//third_party:together.bzl", "compiled_together")

SOURCES = compiled_together(
    name = "together",
    groups = {"ops": ["*.cc"]},
)

cc_library(
    name = "ops",
    srcs = SOURCES.srcs,
    linkstatic = True,
    textual_hdrs = SOURCES.textual_hdrs,
    visibility = ["//:__pkg__"],
    deps = [
        "//kernels/core/capture/decode",
        "@tensorflow",
    ],
    alwayslink = True,
)
