/* Letterboxes an nv12 picture into a square of RGB, from plain C.
 *
 *     cc convert.c $(pkg-config --cflags --libs pixfuse ffnvcodec) -ldl
 *
 * pixfuse takes device pointers from anywhere. These come from the driver, loaded with nv-codec-headers, so that the
 * example needs no CUDA Toolkit. */
#include <ffnvcodec/dynlink_loader.h>
#include <pixfuse.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 640, HEIGHT = 360, SIDE = 224 };

static pixfuse_error error;

static void check(pixfuse_status status)
{
    if (status != PIXFUSE_OK) {
        fprintf(stderr, "pixfuse: %s\n", error.message);
        exit(1);
    }
}

static void check_cuda(CUresult result)
{
    if (result != CUDA_SUCCESS) {
        fprintf(stderr, "CUDA error %d\n", result);
        exit(1);
    }
}

int main(void)
{
    CudaFunctions *cu = NULL;
    CUcontext cuda;
    CUdeviceptr nv12, rgb;
    if (cuda_load_functions(&cu, NULL) < 0)
        return 1;
    check_cuda(cu->cuInit(0));
    check_cuda(cu->cuCtxCreate(&cuda, 0, 0));
    check_cuda(cu->cuMemAlloc(&nv12, WIDTH * HEIGHT * 3 / 2));
    check_cuda(cu->cuMemAlloc(&rgb, SIDE * SIDE * 3));
    check_cuda(cu->cuMemsetD8Async(nv12, 126, WIDTH * HEIGHT, NULL));
    check_cuda(cu->cuMemsetD8Async(nv12 + WIDTH * HEIGHT, 128, WIDTH * HEIGHT / 2, NULL));

    /* Once. */
    pixfuse_config config = {
        .src = {.format = PIXFUSE_FORMAT_NV12, .width = WIDTH, .height = HEIGHT, .matrix = PIXFUSE_MATRIX_BT709},
        .dst = {.format = PIXFUSE_FORMAT_RGB24, .width = SIDE, .height = SIDE},
        .fill_rgb = {0, 0, 1},
    };
    pixfuse_context *context;
    pixfuse_plan *plan;
    check(pixfuse_config_fit(&config, PIXFUSE_FIT_CONTAIN, 1.0, &error));
    check(pixfuse_context_create(cuda, &context, &error));
    check(pixfuse_plan_create(context, &config, &plan, &error));

    /* For each frame. */
    const pixfuse_planes src = {{(void *)nv12, (void *)(nv12 + WIDTH * HEIGHT)}, {WIDTH, WIDTH}};
    const pixfuse_planes dst = {{(void *)rgb}, {SIDE * 3}};
    check(pixfuse_plan_run(plan, &src, &dst, NULL, &error));

    static unsigned char pixels[SIDE][SIDE][3];
    check_cuda(cu->cuMemcpyDtoH(pixels, rgb, sizeof pixels));
    const unsigned char *bar = pixels[0][0], *middle = pixels[SIDE / 2][SIDE / 2];
    printf("%s\nbar %d,%d,%d, picture %d,%d,%d\n", pixfuse_plan_describe(plan), bar[0], bar[1], bar[2], middle[0],
           middle[1], middle[2]);

    pixfuse_plan_destroy(plan);
    pixfuse_context_destroy(context);
    cu->cuMemFree(nv12);
    cu->cuMemFree(rgb);
    cu->cuCtxDestroy(cuda);
    cuda_free_functions(&cu);
    return 0;
}
