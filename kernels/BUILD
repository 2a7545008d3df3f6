load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "kernels",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    linkstatic = True,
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
