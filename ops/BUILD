load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "ops",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    linkstatic = True,
    visibility = ["//:__pkg__"],
    deps = ["@tensorflow"],
    alwayslink = True,
)
