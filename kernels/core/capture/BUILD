load("@rules_cc//cc:defs.bzl", "cc_library")
load("//kernels/core:core.bzl", "core_package")

core_package(
    name = "capture",
    visibility = [
        "//kernels:__pkg__",
        "//python:__pkg__",
    ],
    deps = [
        ":dl",
        "//kernels/core/base",
    ],
)

# For loading libpcap. From glibc 2.34 on, libc has it.
cc_library(
    name = "dl",
    linkopts = ["-ldl"],
)
