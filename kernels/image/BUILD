load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "image",
    srcs = glob(["*.cc"]),
    linkstatic = True,
    visibility = ["//:__pkg__"],
    deps = [
        "//kernels/core/base",
        "//kernels/core/image",
        "//kernels/dataset",
        "@tensorflow",
    ],
    alwayslink = True,
)
