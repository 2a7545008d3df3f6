load("@rules_cc//cc:defs.bzl", "cc_library")
load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "crypto",
    visibility = ["//kernels/core:formats"],
    deps = [
        ":dl",
        "//kernels/core/base",
    ],
)

# For loading libcrypto. From glibc 2.34 on, libc has it.
cc_library(
    name = "dl",
    linkopts = ["-ldl"],
)
