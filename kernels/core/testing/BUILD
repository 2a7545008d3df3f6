load("@rules_cc//cc:defs.bzl", "cc_library")

package(
    default_testonly = True,
    default_visibility = ["//kernels/core:__subpackages__"],
)

cc_library(
    name = "testing",
    hdrs = glob(["*.h"]),
    deps = [
        "//kernels/core/base",
        "//kernels/core/io",
        "@isal//:in_its_prefix",
        "@zlib",
        "@zstd",
    ],
)

config_setting(
    name = "libfuzzer",
    define_values = {"driver": "libfuzzer"},
)

# What makes a program of a *_fuzz.cc.
cc_library(
    name = "fuzz_driver",
    srcs = select({
        ":libfuzzer": ["libfuzzer_setup.cc"],
        "//conditions:default": ["replay_main.cc"],
    }),
    linkstatic = True,
    deps = [":testing"],
    alwayslink = True,
)

# findings/FOLDER/NAME_fuzz/ holds the inputs on which that fuzzer once failed.
filegroup(
    name = "findings",
    srcs = glob(
        ["findings/**"],
        allow_empty = True,
    ),
)
