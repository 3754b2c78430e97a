"""Each preset against the real library. The pictures are noise, on which any difference in the taps shows."""

import os

import pixfuse
from support import MEAN, STD, near, need, noise, smooth, test

BYTES = {"dtype": "uint8", "layout": "HWC", "src_layout": "HWC"}
SIZES = [((75, 131), (40, 33)), ((20, 17), (70, 45)), ((64, 48), (64, 30)), ((33, 33), (33, 33)), ((500, 700), (9, 11))]


def pillow_filters():
    image = need("PIL.Image")
    return image, {"bilinear": image.BILINEAR, "bicubic": image.BICUBIC}


@test
def pillow_is_exact():
    image, filters = pillow_filters()
    for interp, theirs in filters.items():
        for shape, size in [*SIZES, ((1, 1), (5, 7)), ((40, 1500), (70, 3))]:
            rgb, gray = noise(*shape, 3), noise(*shape)
            wanted = image.fromarray(rgb).resize(size[::-1], theirs)
            near(pixfuse.resize(rgb, size, preset="pillow", interp=interp, **BYTES), wanted)
            wanted = image.fromarray(gray).resize(size[::-1], theirs)
            near(pixfuse.resize(gray, size, preset="pillow", interp=interp, to="gray", **BYTES)[..., 0], wanted)


@test
def pillow_boxes_are_exact():
    np, (image, filters), rgb = need("numpy"), pillow_filters(), noise(90, 120, 3)
    corners = np.random.default_rng(1).uniform(0, 44, (12, 4)).astype(np.float32) + np.float32([0, 0, 60, 46])
    for interp, theirs in filters.items():
        got = pixfuse.crops(rgb, corners, (35, 40), preset="pillow", interp=interp, **BYTES)
        near(got, [np.asarray(image.fromarray(rgb).resize((40, 35), theirs, tuple(box))) for box in corners.tolist()])
        whole = corners.astype(int)
        got = pixfuse.crops(rgb, whole, (35, 40), preset="pillow", interp=interp, crop_first=True, **BYTES)
        near(got, [np.asarray(image.fromarray(rgb).crop(box).resize((40, 35), theirs)) for box in whole.tolist()])


@test
def pillow_lanczos_is_close_on_a_smooth_picture():
    image, rgb = need("PIL.Image"), smooth(75, 131)
    wanted = image.fromarray(rgb).resize((33, 40), image.LANCZOS)
    near(pixfuse.resize(rgb, (40, 33), preset="pillow", interp="lanczos", **BYTES), wanted, 1)


@test
def torchvision_on_tensors():
    torch, v2 = need("torch"), need("torchvision.transforms.v2")
    for interp in "bilinear", "bicubic":
        mode = v2.InterpolationMode(interp)
        for shape, size in SIZES:
            rgb = torch.from_numpy(noise(3, *shape))
            wanted = v2.Resize(size, mode)(rgb.double() / 255).clamp(0, 1)
            near(pixfuse.resize(rgb, size, preset="torchvision", interp=interp), wanted, 1e-5)
        wanted = v2.functional.resized_crop(rgb.double() / 255, 30, 50, 100, 70, [24, 24], mode).clamp(0, 1)
        got = pixfuse.crops(rgb, [[50, 30, 120, 130]], 24, preset="torchvision", interp=interp, crop_first=True)
        near(got[0], wanted, 1e-5)


@test
def torchvision_classifier():
    torch, v2, image = need("torch"), need("torchvision.transforms.v2"), need("PIL.Image")
    pictures = [
        noise(height, width, 3) for height, width in ((75, 131), (131, 75), (90, 90), (40, 43), (41, 52), (20, 31))
    ]
    crop, normalise = v2.Compose([v2.Resize(40), v2.CenterCrop(33)]), v2.Normalize(MEAN, STD)
    got = pixfuse.resize(pictures, 33, preset="torchvision", short_side=40, mean=MEAN, std=STD)
    near(
        got,
        torch.stack([normalise(crop(torch.from_numpy(rgb).permute(2, 0, 1).double() / 255)) for rgb in pictures]),
        5e-5,
    )
    got = pixfuse.resize(pictures, 33, preset="pillow", interp="bilinear", short_side=40, dtype="uint8")
    near(got, torch.stack([v2.functional.pil_to_tensor(crop(image.fromarray(rgb))) for rgb in pictures]))


@test
def opencv_is_within_one_code():
    cv2 = need("cv2")
    filters = {
        "bilinear": cv2.INTER_LINEAR,
        "bicubic": cv2.INTER_CUBIC,
        "lanczos": cv2.INTER_LANCZOS4,
        "nearest": cv2.INTER_NEAREST,
        "area": cv2.INTER_AREA,
    }
    for interp, theirs in filters.items():
        for shape, size in SIZES:
            rgb = noise(*shape, 3)
            wanted = cv2.resize(rgb, size[::-1], interpolation=theirs)
            near(pixfuse.resize(rgb, size, preset="opencv", interp=interp, **BYTES), wanted, interp != "nearest")
    near(
        pixfuse.crops(rgb, [[50, 30, 70, 130]], 44, preset="opencv", **BYTES)[0],
        cv2.resize(rgb[30:130, 50:70], (44, 44)),
        1,
    )


@test
def yolo_letterbox():
    os.environ.update(YOLO_OFFLINE="true", YOLO_CONFIG_DIR=os.environ["PIXFUSE_BUILD"])
    letterbox = need("ultralytics.data.augment").LetterBox
    pictures = [
        noise(*shape, 3) for shape in ((108, 192), (131, 75), (30, 41), (64, 64), (37, 128), (39, 128), (300, 7))
    ]
    for size in (64, 64), (48, 80):
        for ours, theirs in ({}, {}), ({"enlarge": False}, {"scaleup": False}), ({"center": False}, {"center": False}):
            got = pixfuse.resize(pictures, size, preset="yolo", **ours, **BYTES)
            near(got, [letterbox(size, **theirs)(image=picture) for picture in pictures], 1)


@test
def warp_is_within_one_code_of_opencv():
    np, cv2, rgb = need("numpy"), need("cv2"), smooth(90, 120)
    matrices = np.float32(
        [cv2.getRotationMatrix2D((50, 40), angle, zoom) for angle, zoom in ((0, 1), (17, 0.6), (-100, 1.7))]
    )
    got = pixfuse.warp(rgb, matrices, (70, 112), fill=(10, 200, 90), **BYTES)
    near(got, [cv2.warpAffine(rgb, matrix, (112, 70), borderValue=(10, 200, 90)) for matrix in matrices], 1)
    got = pixfuse.warp(rgb, matrices.astype(float), (70, 112), inverse=True, outside="repeat", **BYTES)
    how = {"flags": cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, "borderMode": cv2.BORDER_REPLICATE}
    near(got, [cv2.warpAffine(rgb, matrix, (112, 70), **how) for matrix in matrices], 1)
