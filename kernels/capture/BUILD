load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "capture",
    srcs = glob(["*.cc"]),
    linkstatic = True,
    visibility = ["//:__pkg__"],
    deps = [
        "//kernels/core/capture/decode",
        "//kernels/dataset",
        "@tensorflow",
    ],
    alwayslink = True,
)
