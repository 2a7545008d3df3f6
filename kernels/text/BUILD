load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "text",
    srcs = glob(["*.cc"]),
    linkstatic = True,
    visibility = ["//:__pkg__"],
    deps = [
        "//kernels/core/text/rows",
        "//kernels/core/text/scan",
        "//kernels/core/text/sparse",
        "//kernels/dataset",
        "@tensorflow",
    ],
    alwayslink = True,
)
