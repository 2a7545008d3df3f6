"""Small files in the formats of the named datasets.

Each builder returns the files by name, and the `(images, labels)` that each split should give.
"""

import gzip
import io
import struct
import tarfile
import zipfile

import numpy as np
import scipy.io

from image_builders import encoded, noise


def pictures(count, side, channels, seed):
    return np.array([noise(side, side, 100 * seed + i)[..., :channels] for i in range(count)])


def tar(members, mode="w:gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as archive:
        for name, data in members.items():
            member = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def matlab(**variables):
    content = io.BytesIO()
    scipy.io.savemat(content, variables, do_compression=True)
    return content.getvalue()


def idx_files(splits):
    files = {}
    for prefix, (images, labels) in zip(("train", "t10k"), splits.values(), strict=True):
        head = struct.pack(">4I", 2051, len(images), 28, 28)
        files[f"{prefix}-images-idx3-ubyte.gz"] = gzip.compress(head + images.tobytes())
        head = struct.pack(">2I", 2049, len(labels))
        files[f"{prefix}-labels-idx1-ubyte.gz"] = gzip.compress(head + bytes(labels))
    return files


def mnist():
    splits = {"train": (pictures(3, 28, 1, 1), [5, 0, 9]), "test": (pictures(2, 28, 1, 2), [7, 2])}
    return idx_files(splits), splits


def cifar_records(images, *labels):
    return b"".join(
        bytes(own) + b"".join(image[:, :, colour].tobytes() for colour in range(3))
        for image, *own in zip(images, *labels, strict=True)
    )


def cifar10():
    train, test = (pictures(10, 32, 3, 1), list(range(10))), (pictures(2, 32, 3, 2), [3, 8])
    members = {
        f"data_batch_{i + 1}.bin": cifar_records(*(part[2 * i : 2 * i + 2] for part in train))
        for i in reversed(range(5))
    }
    members["test_batch.bin"] = cifar_records(*test)
    members["batches.meta.txt"] = b"".join(b"kind%d\n" % i for i in range(10)) + b"\n"
    archive = tar({f"cifar-10-batches-bin/{name}": data for name, data in members.items()})
    return {"cifar-10-binary.tar.gz": archive}, {"train": train, "test": test}


def cifar100():
    train, test = (pictures(3, 32, 3, 1), [99, 0, 42]), (pictures(1, 32, 3, 2), [7])
    members = {
        "train.bin": cifar_records(train[0], [19, 4, 8], train[1]),
        "test.bin": cifar_records(test[0], [1], test[1]),
        "coarse_label_names.txt": b"".join(b"group%d\n" % i for i in range(20)),
        "fine_label_names.txt": b"".join(b"kind%d\n" % i for i in range(100)),
    }
    archive = tar({f"cifar-100-binary/{name}": data for name, data in members.items()})
    return {"cifar-100-binary.tar.gz": archive}, {"train": train, "test": test}


def svhn():
    stored = {"train": [1, 10, 9], "test": [10, 2], "extra": [4, 10]}
    images = {name: pictures(len(y), 32, 3, len(name) + y[0]) for name, y in stored.items()}
    files = {
        f"{name}_32x32.mat": matlab(X=np.stack(images[name], -1), y=np.array([y], np.uint8).T)
        for name, y in stored.items()
    }
    return files, {"train": (images["train"], [1, 0, 9]), "test": (images["test"], [0, 2])}


def not_mnist():
    files, splits = {}, {}
    for split, size, letters in (("train", "large", "ABCDEFGHIJ"), ("test", "small", "AFJ")):
        images = pictures(len(letters), 28, 1, len(letters))
        members = {
            f"notMNIST_{size}/{letter}/Zm9udA==.png": encoded(image[..., 0], mode="L")
            for letter, image in zip(letters, images, strict=True)
        }
        members[f"notMNIST_{size}/A/YmFk.png"] = b""
        files[f"notMNIST_{size}.tar.gz"] = tar(members)
        splits[split] = (images, [ord(letter) - ord("A") for letter in letters])
    return files, splits


def face_detection():
    images = pictures(3, 32, 3, 1)
    names = ["face-dataset/bg/1.png", "face-dataset/bg/2.png", "face-dataset/face/1.png"]
    members = dict(zip(names, map(encoded, images), strict=True))
    members |= {"face-dataset/.DS_Store": b"?", "__MACOSX/face-dataset/bg/._1.png": b"?"}
    return {"face-dataset.zip": zipped(members)}, {"train": (images, [0, 0, 1])}


def imagenet(truth=b"2\n3\n1\n"):
    # As in the devkit: the numbers are not in the ids' order, and inner nodes follow the classes.
    columns = ["ILSVRC2012_ID", "WNID", "words", "gloss", "num_children"]
    rows = [(1, "n03", "c", "", 0), (2, "n01", "a", "", 0), (3, "n02", "b", "", 0)]
    synsets = np.array([*rows, (4, "n00", "all", "", 3)], [(name, object) for name in columns])
    devkit = {"meta.mat": matlab(synsets=synsets[:, None])}
    devkit["ILSVRC2012_validation_ground_truth.txt"] = truth
    train, valid = pictures(3, 8, 3, 1), pictures(3, 8, 3, 2)
    # The content is PNG so that pixels can be compared. One real file is, too.
    classes = {f"n0{n}.tar": tar({f"n0{n}_7.JPEG": encoded(train[n - 1])}, "w") for n in (2, 3, 1)}
    flat = {f"ILSVRC2012_val_{n:08}.JPEG": encoded(valid[n - 1]) for n in (3, 1, 2)}
    files = {
        "ILSVRC2012_img_train.tar": tar(classes, "w"),
        "ILSVRC2012_img_val.tar": tar(flat, "w"),
        "ILSVRC2012_devkit_t12.tar.gz": tar(
            {f"ILSVRC2012_devkit_t12/data/{name}": data for name, data in devkit.items()}
        ),
    }
    return files, {"train": (train, [0, 1, 2]), "valid": (valid, [0, 1, 2])}


def penn_tree_bank():
    texts = {"train": b" a <unk> b \n N a \n", "valid": b" b c \n", "test": b" a \n"}
    files = {f"ptb.{split}.txt": text for split, text in texts.items()}
    return files, {"train": "a <unk> b </S> N a </S>", "valid": "b <unk> </S>", "test": "a </S>"}


def billion_words():
    top = "1-billion-word-language-modeling-benchmark-r13output"
    train, held = (f"{top}/{n}-monolingual.tokenized.shuffled" for n in ("training", "heldout"))
    members = {
        f"{train}/news.en-00002-of-00100": b"b a b\n",
        f"{train}/news.en-00001-of-00100": b"a c\na c b\n",
        f"{held}/news.en-00000-of-00100": b"a\nb c\n",
        f"{held}/news.en.heldout-00000-of-00050": b"a\n",
        f"{held}/news.en.heldout-00001-of-00050": b"b c\n",
    }
    texts = {"train": "a <unk> </S> a <unk> b </S> b a b </S>", "valid": "b <unk> </S>"}
    return {f"{top}.tar.gz": tar(members)}, texts | {"test": "a </S>"}


fashion_mnist = mnist
