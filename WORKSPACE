workspace(name = "tensorflow_ext")

# Must precede every load(), or Bazel downloads the real rules_cc.
local_repository(
    name = "rules_cc",
    path = "third_party/rules_cc",
)

load("//third_party:installed.bzl", "installed_library", "installed_pybind11", "installed_tensorflow")

installed_tensorflow(name = "tensorflow")

installed_pybind11(name = "pybind11")

installed_library(
    name = "zlib",
    archive = "libz.a",
    headers = [
        "zconf.h",
        "zlib.h",
    ],
    libraries = ["z"],
)

installed_library(
    name = "isal",
    headers = ["isa-l"],
    libraries = ["isal"],
    shipped = "libisal.so.2",
)

installed_library(
    name = "zstd",
    archive = "libzstd.a",
    headers = [
        "zstd.h",
        "zstd_errors.h",
    ],
    libraries = ["zstd"],
)

installed_library(
    name = "lz4",
    archive = "liblz4.a",
    headers = ["lz4frame.h"],
    libraries = ["lz4"],
)

installed_library(
    name = "lzma",
    archive = "liblzma.a",
    headers = [
        "lzma",
        "lzma.h",
    ],
    libraries = ["lzma"],
)

installed_library(
    name = "bzip2",
    archive = "libbz2.a",
    headers = ["bzlib.h"],
    libraries = ["bz2"],
)

installed_library(
    name = "json",
    headers = ["nlohmann"],
)

installed_library(
    name = "gtest",
    headers = ["gtest"],
    libraries = [
        "gtest_main",
        "gtest",
    ],
)
