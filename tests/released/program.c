/* A program as a user of release 1.0 wrote it. It calls every function that 1.0 has. Do not bring it up to date.
 *
 * Built against the headers in 1.0/ and run on today's library, it tests binary compatibility. Built against today's
 * headers, it tests source compatibility. */
#include <pixfuse.h>

#include <ffnvcodec/dynlink_loader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : give_up(#condition, __LINE__))

enum { SIDE = 16, OUT = 8, OUT_BYTES = OUT * OUT * 3 };

int use_the_cpp_header(const pixfuse_planes *src, const pixfuse_planes *dst);

static CudaFunctions *cu;
static pixfuse_error error;

static void give_up(const char *condition, int line)
{
    printf("FAIL released.%s: line %d: %s. %s\n", TEST_NAME, line, condition, error.message);
    exit(1);
}

/* Of the RGB output, as 0xRRGGBB. */
static long pixel_at(const pixfuse_planes *planes, int x, int y)
{
    unsigned char rgb[3];
    EXPECT(!cu->cuMemcpyDtoH(rgb, (CUdeviceptr)planes->data[0] + (y * OUT + x) * 3, sizeof rgb));
    return (long)rgb[0] << 16 | rgb[1] << 8 | rgb[2];
}

static void describe(pixfuse_config config)
{
    size_t row_bytes[4];
    int rows[4];
    double m[6];

    EXPECT(pixfuse_version()[0] == '1');
    EXPECT(pixfuse_format_from_name("p010le") == PIXFUSE_FORMAT_P010);
    EXPECT(!strcmp(pixfuse_format_name(PIXFUSE_FORMAT_SURFACE_F32), "surface_f32"));
    EXPECT(pixfuse_format_planes(PIXFUSE_FORMAT_NV12, 5, 3, row_bytes, rows) == 2 && row_bytes[1] == 6 && rows[1] == 2);
    EXPECT(!pixfuse_config_is_identity(&config));
    EXPECT(!pixfuse_config_transform(&config, m, &error) && m[0] == 0.5 && m[4] == 0.5);
    EXPECT(!pixfuse_config_resolve(&config, &error) && config.dst.matrix == PIXFUSE_MATRIX_RGB);
    config.reserved[sizeof config.reserved / sizeof(int) - 1] = 1;
    EXPECT(pixfuse_config_resolve(&config, &error) == PIXFUSE_ERROR_INVALID && strstr(error.message, "reserved"));
}

/* The source is black on the left and white on the right. */
static void convert(pixfuse_context *context, pixfuse_config config, const pixfuse_planes *src,
                    const pixfuse_planes *dst)
{
    pixfuse_plan *plan;

    EXPECT(!pixfuse_convert(context, &config, src, dst, NULL, &error));
    EXPECT(pixel_at(dst, 0, 0) == 0 && pixel_at(dst, 7, 7) == 0xffffff);

    config.crop_moves = 1;
    config.crop_w = 8;
    config.fill_rgb[2] = 1;
    EXPECT(!pixfuse_config_fit(&config, PIXFUSE_FIT_CONTAIN, 1, &error) && config.place_x == 2 && config.place_w == 4);
    EXPECT(!pixfuse_plan_create(context, &config, &plan, &error) && strstr(pixfuse_plan_describe(plan), "rgb24 8x8"));
    EXPECT(!pixfuse_plan_run(plan, src, dst, NULL, &error));
    EXPECT(pixel_at(dst, 0, 0) == 0x0000ff && pixel_at(dst, 4, 4) == 0);

    config.crop_x = 8;
    EXPECT(!pixfuse_plan_update(plan, &config, NULL, &error) && !pixfuse_plan_run(plan, src, dst, NULL, &error));
    EXPECT(pixel_at(dst, 7, 0) == 0x0000ff && pixel_at(dst, 4, 4) == 0xffffff);
    pixfuse_plan_destroy(plan);
}

static void draw(pixfuse_context *context, const pixfuse_desc *desc, const pixfuse_planes *planes)
{
    const unsigned char green[4] = {0, 255, 0, 255};
    const pixfuse_cursor_shape shape = {.format = PIXFUSE_CURSOR_RGBA, .width = 1, .height = 1, .data = green};
    const pixfuse_cursor_state state = {.x = 3, .y = 5};
    pixfuse_cursor *cursor;
    int touches = 0;

    EXPECT(!pixfuse_cursor_create(context, &cursor, &error) && !pixfuse_cursor_set_shape(cursor, &shape, &error));
    EXPECT(!pixfuse_cursor_touches(cursor, desc, &state, &touches, &error) && touches);
    EXPECT(!pixfuse_cursor_draw(cursor, desc, &state, NULL, planes, NULL, &error));
    EXPECT(pixel_at(planes, 3, 5) == 0x00ff00 && pixel_at(planes, 4, 5) == 0xffffff);
    pixfuse_cursor_destroy(cursor);
}

int main(void)
{
    const pixfuse_config config = {
        .src = {.format = PIXFUSE_FORMAT_NV12, .width = SIDE, .height = SIDE, .matrix = PIXFUSE_MATRIX_BT709},
        .dst = {.format = PIXFUSE_FORMAT_RGB24, .width = OUT, .height = OUT},
    };
    unsigned char nv12[SIDE * SIDE * 3 / 2];
    CUcontext cuda = NULL;
    CUdeviceptr memory;
    pixfuse_context *context;

    for (int i = 0; i < (int)sizeof nv12; i++)
        nv12[i] = i >= SIDE * SIDE ? 128 : i % SIDE < SIDE / 2 ? 16 : 235;
    EXPECT(!cuda_load_functions(&cu, NULL) && !cu->cuInit(0) && !cu->cuCtxCreate(&cuda, 0, 0));
    EXPECT(!cu->cuMemAlloc(&memory, sizeof nv12 + OUT_BYTES) && !cu->cuMemcpyHtoD(memory, nv12, sizeof nv12));
    const pixfuse_planes src = {{(char *)memory, (char *)memory + SIDE * SIDE}, {SIDE, SIDE}};
    const pixfuse_planes dst = {{(char *)memory + sizeof nv12}, {OUT * 3}};

    describe(config);
    EXPECT(!pixfuse_context_create(cuda, &context, &error));
    convert(context, config, &src, &dst);
    draw(context, &config.dst, &dst);
    pixfuse_context_destroy(context);
    EXPECT(use_the_cpp_header(&src, &dst) && pixel_at(&dst, 0, 0) == 0xffffff && pixel_at(&dst, 7, 7) == 0);

    EXPECT(!cu->cuMemFree(memory) && !cu->cuCtxDestroy(cuda));
    cuda_free_functions(&cu);
    printf("PASS released.%s\n", TEST_NAME);
    return 0;
}
