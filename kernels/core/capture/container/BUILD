load("@rules_cc//cc:defs.bzl", "cc_library")
load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "container",
    visibility = [
        "//kernels:edges",
        "//kernels/core/capture:__subpackages__",
        "//kernels/core/sources:__pkg__",
    ],
    deps = [
        ":dl",
        "//kernels/core/base",
        "//kernels/core/io",
    ],
)

# For loading libpcap. From glibc 2.34 on, libc has it.
cc_library(
    name = "dl",
    linkopts = ["-ldl"],
)
