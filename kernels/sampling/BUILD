load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "sampling",
    srcs = glob(["*.cc"]),
    linkstatic = True,
    visibility = ["//:__pkg__"],
    deps = [
        "//kernels/core/engine",
        "//kernels/dataset",
        "@tensorflow",
    ],
    alwayslink = True,
)
