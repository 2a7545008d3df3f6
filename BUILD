load("@rules_cc//cc:defs.bzl", "cc_binary")

# Every op and kernel, for the one TensorFlow minor release that @tensorflow names.
cc_binary(
    name = "ops.so",
    linkopts = [
        "-Wl,-z,defs",
        "-Wl,--exclude-libs,ALL",
        "-Wl,--strip-all",
    ],
    linkshared = True,
    deps = [
        "//kernels",
        "//ops",
    ],
)
