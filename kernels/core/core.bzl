"""The targets that each folder of the core has."""

load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

def core_package(name, deps, visibility):
    """Declares the folder's library, a test of all *_test.cc, and a replay of each *_fuzz.cc.

    Args:
      name: The library's name.
      deps: What the library needs.
      visibility: Who may use the library.
    """
    cc_library(
        name = name,
        srcs = native.glob(["*.cc"], exclude = ["*_test.cc", "*_fuzz.cc"]),
        hdrs = native.glob(["*.h"], exclude = ["*_testing.h"]),
        linkstatic = True,
        visibility = visibility,
        deps = deps,
    )
    helpers = native.glob(["*_testing.h"], allow_empty = True)
    cc_test(
        name = name + "_test",
        size = "small",
        srcs = native.glob(["*_test.cc"]) + helpers,
        linkstatic = True,
        deps = [name, "//kernels/core/testing", "@gtest"],
    )
    for fuzzer in native.glob(["*_fuzz.cc"], allow_empty = True):
        target = fuzzer.removesuffix(".cc")
        cc_test(
            name = target,
            size = "small",
            srcs = [fuzzer] + helpers,
            data = ["//kernels/core/testing:findings"],
            env = {"TFE_FUZZ_FINDINGS": "kernels/core/testing/findings/{}/{}".format(name, target)},
            linkstatic = True,
            deps = [name, "//kernels/core/testing:fuzz_driver"],
        )
