# The layers of the core, from the bottom: base; io and batch; engine; the formats; sources.
# A folder's `visibility` names the layers that may use it. None of them may use TensorFlow.

package_group(
    name = "formats",
    packages = [
        "//kernels/core/arrow",
        "//kernels/core/capture/...",
        "//kernels/core/record/...",
        "//kernels/core/text/...",
    ],
)

package_group(
    name = "above_io",
    includes = [":formats"],
    packages = [
        "//kernels/core/engine",
        "//kernels/core/sources",
    ],
)
