load("@rules_cc//cc:defs.bzl", "cc_library")
load("//third_party:together.bzl", "compiled_together")

SOURCES = compiled_together(
    name = "together",
    groups = {"dataset": ["*.cc"]},
)

cc_library(
    name = "dataset",
    srcs = SOURCES.srcs,
    hdrs = glob(["*.h"]),
    linkstatic = True,
    textual_hdrs = SOURCES.textual_hdrs,
    visibility = [
        "//:__pkg__",
        "//kernels:edges",
    ],
    deps = [
        "//kernels/core/base",
        "//kernels/core/batch",
        "//kernels/core/engine",
        "//kernels/core/io",
        "//kernels/core/sources",
        "@tensorflow",
    ],
    alwayslink = True,
)
