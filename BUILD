load("@rules_cc//cc:defs.bzl", "cc_binary")

# Every op and kernel, for the one TensorFlow minor release that @tensorflow names.
cc_binary(
    name = "ops.so",
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,-z,defs",
        "-Wl,--version-script=$(location exports.lds)",
    ],
    linkshared = True,
    deps = [
        "//kernels/capture",
        "//kernels/dataset",
        "//kernels/image",
        "//kernels/sampling",
        "//kernels/text",
        "//ops",
    ],
)
