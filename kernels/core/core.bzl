"""The targets that each folder of the core has."""

load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

# The TensorFlow kernels, the op definitions and the pybind11 module.
EDGES = ["//kernels:edges"]

def core_package(name, deps, visibility, test_deps = [], replay_rounds = {}):
    """Declares the folder's library, a test of all *_test.cc, and a replay of each *_fuzz.cc.

    The headers named *_testing.h become the library NAME_testing, which other folders' tests may use.

    Args:
      name: The library's name, which is the folder's.
      deps: What the library needs.
      visibility: Who may use the library. This is what keeps the layers apart.
      test_deps: What only the tests and fuzzers need.
      replay_rounds: For a slow fuzzer, how many changed inputs its replay tries. The default is 10,000.
    """
    cc_library(
        name = name,
        srcs = native.glob(["*.cc"], exclude = ["*_test.cc", "*_fuzz.cc"], allow_empty = True),
        hdrs = native.glob(["*.h"], exclude = ["*_testing.h"]),
        linkstatic = True,
        visibility = visibility,
        deps = deps,
    )
    helpers = name + "_testing"
    cc_library(
        name = helpers,
        testonly = True,
        hdrs = native.glob(["*_testing.h"], allow_empty = True),
        visibility = visibility,
        deps = [name, "//kernels/core/testing"] + test_deps,
    )
    tests = native.glob(["*_test.cc"], allow_empty = True)
    if tests:
        cc_test(
            name = name + "_test",
            size = "medium",
            srcs = tests,
            linkstatic = True,
            deps = [helpers, "@gtest"],
        )
    folder = native.package_name().removeprefix("kernels/core/")
    for fuzzer in native.glob(["*_fuzz.cc"], allow_empty = True):
        target = fuzzer.removesuffix(".cc")
        cc_test(
            name = target,
            size = "medium",
            srcs = [fuzzer],
            args = [str(replay_rounds[target])] if target in replay_rounds else [],
            data = ["//kernels/core/testing:findings"],
            env = {"TFE_FUZZ_FINDINGS": "kernels/core/testing/findings/{}/{}".format(folder, target)},
            linkstatic = True,
            deps = [helpers, "//kernels/core/testing:fuzz_driver"],
        )
