# What may use the core from outside.
package_group(
    name = "edges",
    packages = [
        "//kernels/capture",
        "//kernels/dataset",
        "//kernels/image",
        "//kernels/sampling",
        "//kernels/text",
        "//ops",
        "//python",
    ],
)
