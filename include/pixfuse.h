/* pixfuse: converts and scales pictures in CUDA device memory, in one kernel launch.
 *
 * Fill in a pixfuse_config, make a plan from it once, and run the plan on your stream for every frame.
 * In every struct zero means "the default", and `reserved` must stay zero: start from `= {0}`.
 * docs/api.md is the guide, and docs/pixels.md defines the result. */
#ifndef PIXFUSE_H
#define PIXFUSE_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(PIXFUSE_BUILDING_DLL)
#define PIXFUSE_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define PIXFUSE_API __attribute__((visibility("default")))
#else
#define PIXFUSE_API
#endif

/* C lets an enum hold any int, and the library checks each one. C++ needs telling. */
#ifdef __cplusplus
#define PIXFUSE_INT : int
extern "C" {
#else
#define PIXFUSE_INT
#endif

/* The most pixels on either side of a picture. */
#define PIXFUSE_MAX_SIZE 32768

/* The library's version, such as "1.0.0". */
PIXFUSE_API const char *pixfuse_version(void);

/* ---- Errors ---- */

typedef enum pixfuse_status PIXFUSE_INT {
    PIXFUSE_OK,
    PIXFUSE_ERROR_INVALID,     /* an argument is wrong, or past a limit */
    PIXFUSE_ERROR_UNSUPPORTED, /* the request makes sense, but pixfuse cannot do it */
    PIXFUSE_ERROR_MEMORY,      /* host or device memory ran out */
    PIXFUSE_ERROR_DRIVER,      /* the driver is missing or too old, or one of its calls failed */
} pixfuse_status;

/* Every function that can fail takes one of these last. It may be NULL, and is written only on failure. */
typedef struct pixfuse_error {
    pixfuse_status status;
    char message[508]; /* one line that names the cause */
} pixfuse_error;

/* ---- Describing pictures ---- */

/* Layouts and names are FFmpeg's, little-endian. */
typedef enum pixfuse_format PIXFUSE_INT {
    PIXFUSE_FORMAT_NONE,
    /* Planar YUV */
    PIXFUSE_FORMAT_YUV420P,
    PIXFUSE_FORMAT_YUV422P,
    PIXFUSE_FORMAT_YUV444P,
    PIXFUSE_FORMAT_YUVJ420P,
    PIXFUSE_FORMAT_YUVJ422P,
    PIXFUSE_FORMAT_YUVJ444P,
    PIXFUSE_FORMAT_YUVA420P,
    PIXFUSE_FORMAT_YUVA444P,
    PIXFUSE_FORMAT_YUV420P10,
    PIXFUSE_FORMAT_YUV422P10,
    PIXFUSE_FORMAT_YUV444P10,
    PIXFUSE_FORMAT_YUV420P12,
    PIXFUSE_FORMAT_YUV422P12,
    PIXFUSE_FORMAT_YUV444P12,
    PIXFUSE_FORMAT_YUV420P16,
    PIXFUSE_FORMAT_YUV422P16,
    PIXFUSE_FORMAT_YUV444P16,
    PIXFUSE_FORMAT_YUV444P10MSB,
    PIXFUSE_FORMAT_YUV444P12MSB,
    /* Semi-planar YUV */
    PIXFUSE_FORMAT_NV12,
    PIXFUSE_FORMAT_NV21,
    PIXFUSE_FORMAT_NV16,
    PIXFUSE_FORMAT_NV24,
    PIXFUSE_FORMAT_P010,
    PIXFUSE_FORMAT_P012,
    PIXFUSE_FORMAT_P016,
    PIXFUSE_FORMAT_P210,
    PIXFUSE_FORMAT_P212,
    PIXFUSE_FORMAT_P216,
    PIXFUSE_FORMAT_P410,
    PIXFUSE_FORMAT_P416,
    /* Packed YUV */
    PIXFUSE_FORMAT_YUYV422,
    PIXFUSE_FORMAT_UYVY422,
    PIXFUSE_FORMAT_YVYU422,
    PIXFUSE_FORMAT_Y210,
    /* Packed RGB */
    PIXFUSE_FORMAT_RGB24,
    PIXFUSE_FORMAT_BGR24,
    PIXFUSE_FORMAT_RGBA,
    PIXFUSE_FORMAT_BGRA,
    PIXFUSE_FORMAT_ARGB,
    PIXFUSE_FORMAT_ABGR,
    PIXFUSE_FORMAT_RGB0,
    PIXFUSE_FORMAT_BGR0,
    PIXFUSE_FORMAT_0RGB,
    PIXFUSE_FORMAT_0BGR,
    PIXFUSE_FORMAT_RGB48,
    PIXFUSE_FORMAT_BGR48,
    PIXFUSE_FORMAT_RGBA64,
    PIXFUSE_FORMAT_BGRA64,
    PIXFUSE_FORMAT_X2RGB10,
    PIXFUSE_FORMAT_X2BGR10,
    /* Planar RGB: the planes are G, B, R, A */
    PIXFUSE_FORMAT_GBRP,
    PIXFUSE_FORMAT_GBRAP,
    PIXFUSE_FORMAT_GBRP10,
    PIXFUSE_FORMAT_GBRP12,
    PIXFUSE_FORMAT_GBRP16,
    PIXFUSE_FORMAT_GBRP10MSB,
    PIXFUSE_FORMAT_GBRP12MSB,
    /* Float */
    PIXFUSE_FORMAT_GBRPF32,
    PIXFUSE_FORMAT_GBRAPF32,
    PIXFUSE_FORMAT_GBRPF16,
    PIXFUSE_FORMAT_RGBF32,
    PIXFUSE_FORMAT_RGBAF32,
    PIXFUSE_FORMAT_RGBAF16,
    PIXFUSE_FORMAT_GRAYF32,
    /* Gray */
    PIXFUSE_FORMAT_GRAY,
    PIXFUSE_FORMAT_GRAY10,
    PIXFUSE_FORMAT_GRAY12,
    PIXFUSE_FORMAT_GRAY16,
    /* Bayer, as input only */
    PIXFUSE_FORMAT_BAYER_RGGB8,
    PIXFUSE_FORMAT_BAYER_BGGR8,
    PIXFUSE_FORMAT_BAYER_GRBG8,
    PIXFUSE_FORMAT_BAYER_GBRG8,
    PIXFUSE_FORMAT_BAYER_RGGB16,
    PIXFUSE_FORMAT_BAYER_BGGR16,
    PIXFUSE_FORMAT_BAYER_GRBG16,
    PIXFUSE_FORMAT_BAYER_GBRG16,
    /* Not in FFmpeg. RGB210 is input only; a surface's CUsurfObject goes in data[0] */
    PIXFUSE_FORMAT_BGRF32,
    PIXFUSE_FORMAT_BGRAF32,
    PIXFUSE_FORMAT_RGB210,
    PIXFUSE_FORMAT_SURFACE_RGBA,
    PIXFUSE_FORMAT_SURFACE_F32,
    /* More planar YUV and RGB with alpha */
    PIXFUSE_FORMAT_YUVA422P,
    PIXFUSE_FORMAT_YUVA420P10,
    PIXFUSE_FORMAT_YUVA422P10,
    PIXFUSE_FORMAT_YUVA444P10,
    PIXFUSE_FORMAT_YUVA422P12,
    PIXFUSE_FORMAT_YUVA444P12,
    PIXFUSE_FORMAT_YUVA420P16,
    PIXFUSE_FORMAT_YUVA422P16,
    PIXFUSE_FORMAT_YUVA444P16,
    PIXFUSE_FORMAT_GBRAP10,
    PIXFUSE_FORMAT_GBRAP12,
    PIXFUSE_FORMAT_GBRAP16,
    /* More float */
    PIXFUSE_FORMAT_GBRAPF16,
    PIXFUSE_FORMAT_GRAYF16,
    PIXFUSE_FORMAT_RGBF16,
    /* Not in FFmpeg, and input only */
    PIXFUSE_FORMAT_RGB210_UNROTATED,
    /* Not in FFmpeg: more tensors. BF16 is bfloat16 */
    PIXFUSE_FORMAT_BGRF16,
    PIXFUSE_FORMAT_GBRPBF16,
    PIXFUSE_FORMAT_RGBBF16,
    PIXFUSE_FORMAT_BGRBF16,
    PIXFUSE_FORMAT_GRAYBF16,
} pixfuse_format;

/* FFmpeg's name without "le", or NULL for NONE and past the last format. */
PIXFUSE_API const char *pixfuse_format_name(pixfuse_format format);
/* Takes a name with or without "le". Gives NONE for a name that it does not know. */
PIXFUSE_API pixfuse_format pixfuse_format_from_name(const char *name);
/* Gives the number of planes (0 for a bad format or size), and each plane's bytes per row and rows. */
PIXFUSE_API int pixfuse_format_planes(pixfuse_format format, int width, int height, size_t row_bytes[4], int rows[4]);

typedef enum pixfuse_matrix PIXFUSE_INT {
    PIXFUSE_MATRIX_UNSPECIFIED,
    PIXFUSE_MATRIX_RGB,
    PIXFUSE_MATRIX_BT601,
    PIXFUSE_MATRIX_BT709,
    PIXFUSE_MATRIX_FCC,
    PIXFUSE_MATRIX_SMPTE240M,
    PIXFUSE_MATRIX_BT2020_NCL,
    PIXFUSE_MATRIX_BT2020_CL,
    PIXFUSE_MATRIX_YCGCO,
} pixfuse_matrix;

typedef enum pixfuse_range PIXFUSE_INT {
    PIXFUSE_RANGE_UNSPECIFIED,
    PIXFUSE_RANGE_LIMITED,
    PIXFUSE_RANGE_FULL,
} pixfuse_range;

typedef enum pixfuse_chroma_loc PIXFUSE_INT {
    PIXFUSE_CHROMA_UNSPECIFIED,
    PIXFUSE_CHROMA_LEFT,
    PIXFUSE_CHROMA_CENTER,
    PIXFUSE_CHROMA_TOPLEFT,
    PIXFUSE_CHROMA_TOP,
    PIXFUSE_CHROMA_BOTTOMLEFT,
    PIXFUSE_CHROMA_BOTTOM,
} pixfuse_chroma_loc;

typedef enum pixfuse_transfer PIXFUSE_INT {
    PIXFUSE_TRANSFER_UNSPECIFIED,
    PIXFUSE_TRANSFER_BT1886, /* the curves of BT.601, BT.709 and BT.2020, as displayed */
    PIXFUSE_TRANSFER_SRGB,
    PIXFUSE_TRANSFER_GAMMA22,
    PIXFUSE_TRANSFER_GAMMA28,
    PIXFUSE_TRANSFER_LINEAR,
    PIXFUSE_TRANSFER_PQ,
    PIXFUSE_TRANSFER_HLG,
    PIXFUSE_TRANSFER_LOG100,
    PIXFUSE_TRANSFER_LOG316,
    PIXFUSE_TRANSFER_XVYCC,    /* iec61966-2-4: BT1886, and wider colours below black and above white */
    PIXFUSE_TRANSFER_BT1361,   /* bt1361e: likewise */
    PIXFUSE_TRANSFER_SMPTE428, /* digital cinema */
} pixfuse_transfer;

typedef enum pixfuse_primaries PIXFUSE_INT {
    PIXFUSE_PRIMARIES_UNSPECIFIED,
    PIXFUSE_PRIMARIES_BT709,
    PIXFUSE_PRIMARIES_BT601_625, /* bt470bg */
    PIXFUSE_PRIMARIES_BT601_525, /* smpte170m and smpte240m */
    PIXFUSE_PRIMARIES_BT2020,
    PIXFUSE_PRIMARIES_DCI_P3,     /* smpte431 */
    PIXFUSE_PRIMARIES_DISPLAY_P3, /* smpte432 */
    PIXFUSE_PRIMARIES_BT470M,
    PIXFUSE_PRIMARIES_FILM,
    PIXFUSE_PRIMARIES_XYZ,     /* smpte428: R, G and B hold CIE X, Y and Z */
    PIXFUSE_PRIMARIES_EBU3213, /* jedec-p22 */
} pixfuse_primaries;

/* What a picture is, apart from where it lies. */
typedef struct pixfuse_desc {
    pixfuse_format format;
    int width, height;
    pixfuse_matrix matrix;
    pixfuse_range range;
    pixfuse_chroma_loc chroma_loc;
    pixfuse_transfer transfer;
    pixfuse_primaries primaries;
    float float_black, float_white; /* float formats only; both 0 means 0 to 1 */
    int reserved[4];
} pixfuse_desc;

/* Fills in each unspecified tag with what a source that lacks it is read as. Needs no GPU. */
PIXFUSE_API pixfuse_status pixfuse_desc_resolve(pixfuse_desc *desc, pixfuse_error *error);

/* Where a picture lies in device memory. Any alignment works, and a pitch may be negative.
 * Kernels write nothing but pixels. They may read a row's padding, up to the next multiple of 16 bytes. */
typedef struct pixfuse_planes {
    void *data[4];
    ptrdiff_t pitch[4]; /* bytes from one row to the next */
} pixfuse_planes;

/* 1 if the planes keep the promise of `aligned` in pixfuse_config. */
PIXFUSE_API int pixfuse_planes_are_aligned(const pixfuse_desc *desc, const pixfuse_planes *planes);

/* ---- Describing a conversion ---- */

typedef enum pixfuse_interp PIXFUSE_INT {
    PIXFUSE_INTERP_BICUBIC,
    PIXFUSE_INTERP_NEAREST,
    PIXFUSE_INTERP_BILINEAR,
    PIXFUSE_INTERP_LANCZOS,
    PIXFUSE_INTERP_SPLINE36,
    PIXFUSE_INTERP_AREA,
} pixfuse_interp;

typedef enum pixfuse_dither PIXFUSE_INT {
    PIXFUSE_DITHER_AUTO, /* ordered, when depth falls */
    PIXFUSE_DITHER_NONE,
    PIXFUSE_DITHER_ORDERED,
} pixfuse_dither;

typedef enum pixfuse_tonemap PIXFUSE_INT {
    PIXFUSE_TONEMAP_BT2390,
    PIXFUSE_TONEMAP_HABLE,
    PIXFUSE_TONEMAP_MOBIUS,
    PIXFUSE_TONEMAP_REINHARD,
    PIXFUSE_TONEMAP_CLIP,
    /* The rest are for HDR to SDR. To any other target they act as BT2390, and NONE as CLIP. */
    PIXFUSE_TONEMAP_AUTO,    /* follows each scene's mean and peak; the best looking */
    PIXFUSE_TONEMAP_BT2446A, /* BT.2446, method A */
    PIXFUSE_TONEMAP_LINEAR,  /* these three need a `tonemap_mode` */
    PIXFUSE_TONEMAP_GAMMA,
    PIXFUSE_TONEMAP_NONE,
} pixfuse_tonemap;

/* Any but the first makes the curves those of jellyfin-ffmpeg's tonemap_cuda, and says what they act on. */
typedef enum pixfuse_tonemap_mode PIXFUSE_INT {
    PIXFUSE_TONEMAP_MODE_OWN,
    PIXFUSE_TONEMAP_MODE_MAX, /* the largest of R, G and B */
    PIXFUSE_TONEMAP_MODE_RGB, /* each of them */
    PIXFUSE_TONEMAP_MODE_LUM, /* luminance */
    PIXFUSE_TONEMAP_MODE_ITP, /* the I of ICtCp */
} pixfuse_tonemap_mode;

#define PIXFUSE_LUT_MAX_1D_SIZE 65536
#define PIXFUSE_LUT_MAX_3D_SIZE 129
#define PIXFUSE_LUT_MAX_BYTES 268435456

/* A look-up table: 1D, 3D, or a 1D shaper and then 3D. It needs no GPU, and any thread may use it. */
typedef struct pixfuse_lut pixfuse_lut;

/* From the contents of a .cube file. An error names the line. */
PIXFUSE_API pixfuse_status pixfuse_lut_create(const char *text, size_t size, pixfuse_lut **lut, pixfuse_error *error);
/* Destroy the plans that were made with it first. NULL is ignored. */
PIXFUSE_API void pixfuse_lut_destroy(pixfuse_lut *lut);

typedef enum pixfuse_debayer PIXFUSE_INT {
    PIXFUSE_DEBAYER_GRADIENT,
    PIXFUSE_DEBAYER_BILINEAR,
} pixfuse_debayer;

typedef enum pixfuse_depth PIXFUSE_INT {
    PIXFUSE_DEPTH_NONE,
    PIXFUSE_DEPTH_PACK,   /* float metres to gray16 or yuv420p */
    PIXFUSE_DEPTH_UNPACK, /* and back */
} pixfuse_depth;

/* Each gives the very samples of FFmpeg's filter of that name. */
typedef enum pixfuse_deint PIXFUSE_INT {
    PIXFUSE_DEINT_NONE,
    PIXFUSE_DEINT_BWDIF,
    PIXFUSE_DEINT_YADIF,
    PIXFUSE_DEINT_YADIF_NOSPATIAL,
    PIXFUSE_DEINT_BWDIF_FFMPEG8, /* as up to FFmpeg 8.1, which treats the outermost rows differently */
} pixfuse_deint;

typedef enum pixfuse_fit PIXFUSE_INT {
    PIXFUSE_FIT_FILL,
    PIXFUSE_FIT_CONTAIN,
    PIXFUSE_FIT_COVER,
} pixfuse_fit;

/* The steps, in order: crop, rotate, flip, scale, and put in the destination rectangle, which is called `place`. */
typedef struct pixfuse_config {
    pixfuse_desc src, dst;

    double crop_x, crop_y, crop_w, crop_h;  /* in source pixels; a size of 0 reaches the edge */
    int crop_moves;                         /* jobs may bring a crop and a place of their own */
    int rotate;                             /* clockwise: 0, 90, 180 or 270 */
    int hflip, vflip;                       /* of the rotated picture */
    int place_x, place_y, place_w, place_h; /* starts on a whole chroma block; a size of 0 reaches the edge */
    float fill_rgb[3];                      /* of the border round the place: sRGB, 0 to 1 */
    float fill_transparency;                /* 0 is opaque */
    int interlaced;                         /* resample the two fields apart */

    pixfuse_interp interp;
    int has_param; /* else `param` is 0.6 for bicubic, and 3 for lanczos */
    double param;  /* bicubic: C, -4 to 4, with B = 0. lanczos: lobes, 1 to 16 */
    int no_widen;  /* keep the kernel's width when downscaling, which aliases */
    int linear_light;
    int premultiplied; /* both pictures' colour is already multiplied by alpha */
    pixfuse_dither dither;

    pixfuse_tonemap tonemap;
    double peak; /* of an HDR source, in nits, up to 10000; 0 means 1000 */

    int clamp;             /* float output: keep within black and white */
    float mean[3], std[3]; /* float output: (value - mean) / std, in R, G, B order; a std of 0 means 1 */

    pixfuse_debayer debayer;
    int bayer_bits;    /* low bits in use, 8 to the word's size; 0 means all */
    float black_level; /* Bayer, in codes */
    float wb_gains[3]; /* Bayer, in R, G, B order; 0 means 1 */

    pixfuse_depth depth;

    /* A promise that every pointer and pitch is a multiple of 16. It halves the time that a plan takes to make. */
    int aligned;

    pixfuse_deint deint; /* comes before every other step; jobs bring the frames before and after */

    float target_peak; /* of PQ output, in nits, 100 to 10000; 0 means 10000 */
    int peak_detect;   /* with PIXFUSE_TONEMAP_AUTO: measure each frame. The plan then serves one video, in order */
    pixfuse_tonemap_mode tonemap_mode;
    float tonemap_param, desat; /* with a `tonemap_mode`; 0 is the default of each */
    int dolby_vision;           /* each job says how to decode the source, whose colour tags are not read */
    const pixfuse_lut *lut;     /* from the source's R'G'B' to the output's, in place of any change of light */

    /* Smooths steps of the source that are smaller than this many thousandths of its largest code; 4 suits 8 bits. */
    float deband;       /* 0 is off */
    int deband_radius;  /* in samples, up to 64; 0 means 16 */
    float deband_grain; /* noise to add, from peak to peak, in the same thousandths */

    int reserved[4];
} pixfuse_config;

/* Checks a configuration, and fills in the tags that `dst` should carry. Needs no GPU.
 * A tag that the source lacks stays unspecified, unless the output would then be read differently from how it was
 * made. */
PIXFUSE_API pixfuse_status pixfuse_config_resolve(pixfuse_config *config, pixfuse_error *error);

/* 1 if the output would hold the source's very samples, so that the source can stand in for it. */
PIXFUSE_API int pixfuse_config_is_identity(const pixfuse_config *config);

typedef enum pixfuse_change PIXFUSE_INT {
    PIXFUSE_CHANGE_SIZE = 1,
    PIXFUSE_CHANGE_CROP = 2,        /* part of the source is left out */
    PIXFUSE_CHANGE_ORIENTATION = 4, /* it is rotated or flipped */
    PIXFUSE_CHANGE_BORDER = 8,      /* part of the output has the fill colour */
    PIXFUSE_CHANGE_CODING = 16,     /* colour model, matrix or range */
    PIXFUSE_CHANGE_LIGHT = 32,      /* transfer or primaries */
    PIXFUSE_CHANGE_ALPHA = 64,      /* only one of the two formats has it */
} pixfuse_change;

/* Gives the pixfuse_change bits that apply, for deciding which of a picture's metadata stays true. Needs no GPU. */
PIXFUSE_API pixfuse_status pixfuse_config_changes(const pixfuse_config *config, unsigned *changes,
                                                  pixfuse_error *error);

/* Keeps the display aspect, with square output pixels: CONTAIN sets the place, and COVER shrinks the crop.
 * `sample_aspect` is the width of a source pixel over its height. Set the crop and the rotation first. */
PIXFUSE_API pixfuse_status pixfuse_config_fit(pixfuse_config *config, pixfuse_fit fit, double sample_aspect,
                                              pixfuse_error *error);

/* Gives where source points land: x' = m[0] x + m[1] y + m[2], y' = m[3] x + m[4] y + m[5].
 * Pixel (i, j) covers i to i + 1 and j to j + 1. */
PIXFUSE_API pixfuse_status pixfuse_config_transform(const pixfuse_config *config, double m[6], pixfuse_error *error);

/* ---- Running ---- */

/* Holds the driver and the loaded kernels of one CUDA context. Any thread may use it. */
typedef struct pixfuse_context pixfuse_context;

/* `cuda_context` is a CUcontext, which must outlive the result. NULL takes the calling thread's current context or,
 * without one, the primary context of device 0, which is the CUDA runtime's default. */
PIXFUSE_API pixfuse_status pixfuse_context_create(void *cuda_context, pixfuse_context **context, pixfuse_error *error);
/* Destroy its plans first. NULL is ignored. */
PIXFUSE_API void pixfuse_context_destroy(pixfuse_context *context);

/* One conversion, with its kernels loaded and its tables on the device. */
typedef struct pixfuse_plan pixfuse_plan;

/* Which field a job makes a frame of. With none of these, it is the first of a frame whose top field is first. */
typedef enum pixfuse_field PIXFUSE_INT {
    PIXFUSE_FIELD_BOTTOM_FIRST = 1,
    PIXFUSE_FIELD_SECOND = 2,
    PIXFUSE_FIELD_ALONE = 4,       /* it is the stream's first or last, which bwdif makes from its own rows */
    PIXFUSE_FIELD_PROGRESSIVE = 8, /* the frame has no fields, and is only converted */
} pixfuse_field;

/* How Dolby Vision reshapes one component. Values are fractions of the code 1023. */
typedef struct pixfuse_reshaping {
    int pieces;      /* 1 to 8 */
    float pivots[9]; /* where each starts, and where the last ends */
    /* For each piece: a constant, then the weights of Y, U, V, YU, YV, UV and YUV, then of their squares, and then of
     * their cubes. Luma may use only the constant, Y and its square. */
    float coefficients[8][22];
} pixfuse_reshaping;

/* From a frame's RPU. Matrices are by rows. */
typedef struct pixfuse_dolby_vision {
    pixfuse_reshaping reshaping[3];
    float ycc_offset[3], ycc_to_rgb[9], rgb_to_lms[9];
    int reserved[8];
} pixfuse_dolby_vision;

/* Refuses what a job would, so that a program can fall back on the previous frame's. */
PIXFUSE_API pixfuse_status pixfuse_dolby_vision_check(const pixfuse_dolby_vision *dolby_vision, pixfuse_error *error);

struct pixfuse_layer;

/* What may change with every frame. Start from `= {sizeof(pixfuse_job)}`: later releases add fields at the end, and
 * tell by `size` which of them a program has. */
typedef struct pixfuse_job {
    size_t size;
    pixfuse_planes src, dst;

    /* As in pixfuse_config. A rectangle of four zeros is the plan's own, and any other needs `crop_moves`. */
    double crop_x, crop_y, crop_w, crop_h;
    int place_x, place_y, place_w, place_h;

    /* With `deint`: the frames before and after `src`, which stands in for one that is null, and pixfuse_field bits. */
    pixfuse_planes previous, next;
    unsigned field;

    /* Drawn on the output afterwards, as by pixfuse_layers_draw. */
    int layer_count;
    const struct pixfuse_layer *layers;

    /* With PIXFUSE_TONEMAP_AUTO: in nits, or 0 if unknown. A peak here replaces the plan's, and `peak_detect`. */
    float scene_peak, scene_mean;
    const pixfuse_dolby_vision *dolby_vision; /* if the plan has `dolby_vision` */

    /* A promise that lets the job run beside the one before it, as the outputs of a ladder can: that one was submitted
     * to the same stream, neither job writes what the other uses, and nothing that was queued since uses this job's
     * pictures. A row of such jobs must all be independent of one another. A plan's first may load a kernel. */
    int independent;

    unsigned frame_number; /* with `deband`, whose noise depends on this and on the position alone */
} pixfuse_job;

PIXFUSE_API pixfuse_status pixfuse_plan_create(pixfuse_context *context, const pixfuse_config *config,
                                               pixfuse_plan **plan, pixfuse_error *error);
/* Gives a plan another configuration, in order on `stream`, which must be the only stream that it is running on.
 * Kernels and device memory are reused where they fit, and with `crop_moves` a new crop or place needs no tables. After
 * a refused configuration the plan is as it was;
 * after any other failure it refuses to run until an update succeeds. */
PIXFUSE_API pixfuse_status pixfuse_plan_update(pixfuse_plan *plan, const pixfuse_config *config, void *stream,
                                               pixfuse_error *error);
/* For a plan with `crop_moves` whose crop mostly stands still: makes tables of weights for its present crop and place,
 * which then run as fast as in any other plan, until the next update. It counts as an update. */
PIXFUSE_API pixfuse_status pixfuse_plan_pin_crop(pixfuse_plan *plan, void *stream, pixfuse_error *error);
/* Queues `count` jobs in order on `stream` (a CUstream or cudaStream_t; NULL is the default stream), with no allocation
 * and no wait, so that a CUDA graph can capture them. If any job is refused, none is queued. A plan may run on several
 * streams at once. A job that shrinks more than the whole source would into the plan's place may load a kernel.
 * A very large reduction takes two launches, and borrows scratch memory between them in stream order. So does a
 * conversion after deinterlacing or debanding. Layers have the limits of pixfuse_layers_draw. */
PIXFUSE_API pixfuse_status pixfuse_plan_submit(const pixfuse_plan *plan, const pixfuse_job *jobs, size_t count,
                                               void *stream, pixfuse_error *error);
/* Submits one job, with the plan's own crop and place. */
PIXFUSE_API pixfuse_status pixfuse_plan_run(const pixfuse_plan *plan, const pixfuse_planes *src,
                                            const pixfuse_planes *dst, void *stream, pixfuse_error *error);
/* Each gives one line for people, which is valid until the plan changes: what the plan does and with which kernel, and
 * the stages that a pixel goes through. */
PIXFUSE_API const char *pixfuse_plan_describe(const pixfuse_plan *plan);
PIXFUSE_API const char *pixfuse_plan_stages(const pixfuse_plan *plan);
/* NULL is ignored. */
PIXFUSE_API void pixfuse_plan_destroy(pixfuse_plan *plan);

/* Makes a plan and runs it. The context keeps the last 64 plans, so a repeated call costs one launch.
 * With `crop_moves`, calls that differ only in crop and place share a plan.
 * A CUDA graph may capture the call, and its plan then stays for as long as the context. */
PIXFUSE_API pixfuse_status pixfuse_convert(pixfuse_context *context, const pixfuse_config *config,
                                           const pixfuse_planes *src, const pixfuse_planes *dst, void *stream,
                                           pixfuse_error *error);

/* ---- Many pictures in one launch (docs/batches.md) ---- */

#define PIXFUSE_MAX_BATCH 4096

typedef struct pixfuse_picture {
    pixfuse_planes planes;
    int width, height; /* 0 is the configuration's */
} pixfuse_picture;

/* A list of pictures, or a stack such as a tensor holds. */
typedef struct pixfuse_pictures {
    const pixfuse_picture *list; /* in host memory */
    int count;
    int is_stack;      /* the list has only the first picture */
    ptrdiff_t step[4]; /* of a stack: bytes from each plane to the same plane of the next picture */
} pixfuse_pictures;

/* What an output shows where its box or its map leaves the source. */
typedef enum pixfuse_outside PIXFUSE_INT {
    PIXFUSE_OUTSIDE_REPEAT, /* the nearest pixel of the source */
    PIXFUSE_OUTSIDE_FILL,   /* the configuration's `fill_rgb` */
    PIXFUSE_OUTSIDE_CLIP,   /* boxes only: the box is first cut down to the source */
} pixfuse_outside;

/* Whose filters and edges to follow. Any but the first sets `param`, `no_widen` and `clamp`. */
typedef enum pixfuse_convention PIXFUSE_INT {
    PIXFUSE_CONVENTION_OWN,
    PIXFUSE_CONVENTION_PILLOW,      /* the very codes of Image.resize, for 8-bit RGB or gray, bilinear or bicubic */
    PIXFUSE_CONVENTION_TORCHVISION, /* on tensors, with antialias=True */
    PIXFUSE_CONVENTION_OPENCV,
} pixfuse_convention;

/* Start from `= {sizeof(pixfuse_batch)}`. An output whose box, matrix or index makes no sense is all `fill_rgb`. */
typedef struct pixfuse_batch {
    size_t size;
    pixfuse_pictures src; /* of any sizes */
    pixfuse_pictures dst; /* all of the configuration's size. They must overlap nothing */

    /* One of these two for each output, or neither to take the whole source. */
    const float *boxes;    /* left, top, right and bottom, where pixel i covers i to i + 1 */
    const float *matrices; /* two rows of three, from the source to the output, where pixel i has its centre at i */
    ptrdiff_t pitch;       /* bytes from one to the next; 0 means tightly packed */
    int on_host;           /* else they are in device memory */
    int inverse;           /* the matrices go from the output to the source */

    /* Each output's source, as an int. Without these, output i takes source i, or the only one. */
    const void *indices;
    ptrdiff_t index_pitch;
    int indices_on_host, indices_are_floats;

    const int *count; /* in device memory, or NULL: the outputs from this one on are all `fill_rgb` */

    pixfuse_fit fit;
    int short_side; /* with COVER: scale the shorter side to this many pixels, and then cut the output from it */
    int no_enlarge; /* with CONTAIN */
    int top_left;   /* with either: do not centre the picture */
    pixfuse_outside outside;
    pixfuse_convention convention;
    int crop_first; /* Pillow's and torchvision's filters then stop at the box, as the others always do */
} pixfuse_batch;

/* Sets the convention and its usual `interp`, for "pillow", "torchvision", "opencv" or "yolo". The last also sets the
 * fit and the fill of YOLO's letterbox. */
PIXFUSE_API pixfuse_status pixfuse_batch_preset(pixfuse_config *config, pixfuse_batch *batch, const char *name,
                                                pixfuse_error *error);
/* Queues one launch on `stream`. `config` gives the formats, the colours, the filter and the output's size.
 * The first call with new formats, settings or alignment loads a kernel. No other call allocates on the device or
 * waits, whatever its sizes and boxes are. Host memory may be reused on return. A CUDA graph may capture the call, and
 * then reads device memory anew on each replay. */
PIXFUSE_API pixfuse_status pixfuse_batch_convert(pixfuse_context *context, const pixfuse_config *config,
                                                 const pixfuse_batch *batch, void *stream, pixfuse_error *error);

/* ---- Drawing a cursor (docs/cursor.md) ---- */

/* The most pixels on either side of a cursor's shape. */
#define PIXFUSE_CURSOR_MAX_SIZE 1024
#define PIXFUSE_CURSOR_MAX_RINGS 6

/* Colours are 8-bit sRGB, named in byte order. */
typedef enum pixfuse_cursor_format PIXFUSE_INT {
    PIXFUSE_CURSOR_BGRA_PREMUL, /* XFixes, Xcursor files, KMS planes */
    PIXFUSE_CURSOR_RGBA_PREMUL, /* PipeWire, as a rule */
    PIXFUSE_CURSOR_BGRA,        /* straight alpha */
    PIXFUSE_CURSOR_RGBA,
    PIXFUSE_CURSOR_MONO,        /* `height` rows of AND bits, then as many of XOR bits; the top bit is leftmost */
    PIXFUSE_CURSOR_MASKED_BGRA, /* alpha 0 replaces the picture's colour, and any other XORs it */
} pixfuse_cursor_format;

/* A cursor's pixels, in host memory. */
typedef struct pixfuse_cursor_shape {
    pixfuse_cursor_format format;
    int width, height;
    const void *data;
    ptrdiff_t pitch; /* bytes from one row to the next; 0 means tightly packed */
    int reserved[4];
} pixfuse_cursor_shape;

typedef enum pixfuse_cursor_interp PIXFUSE_INT {
    PIXFUSE_CURSOR_BILINEAR,
    PIXFUSE_CURSOR_NEAREST,
    PIXFUSE_CURSOR_BICUBIC,
} pixfuse_cursor_interp;

/* A disc or ring under the cursor, in the picture's pixels. It is not drawn if its radius or alpha is 0. */
typedef struct pixfuse_cursor_ring {
    double x, y;
    float radius;  /* of the outer edge */
    float width;   /* 0 fills the disc */
    float rgba[4]; /* sRGB and straight alpha, 0 to 1 */
} pixfuse_cursor_ring;

/* Where and how to draw. Pixel (i, j) covers i to i + 1 and j to j + 1, in the picture and in the shape. */
typedef struct pixfuse_cursor_state {
    double x, y;         /* the hotspot in the picture; it may be fractional, or outside */
    double hot_x, hot_y; /* the hotspot in the shape */
    /* Scales, turns or flips: a step (u, v) in the shape is (t[0] u + t[1] v, t[2] u + t[3] v) in the picture.
     * All 0 means unchanged. It may shrink or enlarge by up to 1024. */
    double transform[4];
    pixfuse_cursor_interp interp;
    float transparency; /* of the shape: 0 is opaque, and 1 leaves only the rings */
    float white;        /* on PQ and HLG, in nits, 1 to 10000; 0 means 203 */
    int keep_colors;    /* the shape already has the picture's transfer and primaries */

    int clip_x, clip_y, clip_w, clip_h;                  /* draw only here; a size of 0 reaches the edge */
    pixfuse_cursor_ring rings[PIXFUSE_CURSOR_MAX_RINGS]; /* the first lies lowest */

    int reserved[8];
} pixfuse_cursor_state;

/* Holds one shape, on the host and on the device. It serves one thread and one stream at a time. */
typedef struct pixfuse_cursor pixfuse_cursor;

/* The new cursor has no shape. Destroy it before its context. */
PIXFUSE_API pixfuse_status pixfuse_cursor_create(pixfuse_context *context, pixfuse_cursor **cursor,
                                                 pixfuse_error *error);
/* Copies the pixels, so call it only when they change. After a failure the cursor keeps its old shape. */
PIXFUSE_API pixfuse_status pixfuse_cursor_set_shape(pixfuse_cursor *cursor, const pixfuse_cursor_shape *shape,
                                                    pixfuse_error *error);
/* Checks the arguments of a draw, and sets `*touches` to 0 if it would leave the picture as it is. */
PIXFUSE_API pixfuse_status pixfuse_cursor_touches(const pixfuse_cursor *cursor, const pixfuse_desc *desc,
                                                  const pixfuse_cursor_state *state, int *touches,
                                                  pixfuse_error *error);
/* Queues one launch on `stream`. If `src` is NULL, it draws on `dst` in place. Otherwise `dst` becomes a copy of `src`
 * with the cursor on it. The first draw after a change of shape, transfer, primaries or white also uploads the shape;
 * the others neither allocate nor wait. Takes any integer format but Bayer, both RGB210s and surfaces. */
PIXFUSE_API pixfuse_status pixfuse_cursor_draw(pixfuse_cursor *cursor, const pixfuse_desc *desc,
                                               const pixfuse_cursor_state *state, const pixfuse_planes *src,
                                               const pixfuse_planes *dst, void *stream, pixfuse_error *error);
/* NULL is ignored. */
PIXFUSE_API void pixfuse_cursor_destroy(pixfuse_cursor *cursor);

/* ---- Drawing layers: overlays and cursors (docs/api.md) ---- */

#define PIXFUSE_MAX_LAYERS 8

/* A picture of any format to draw on others, such as a logo or subtitles. One without alpha is opaque. */
typedef struct pixfuse_overlay_picture {
    pixfuse_desc desc;
    pixfuse_planes planes;
    int on_host;       /* the planes are in host memory, and only the part that is not transparent is uploaded */
    int premultiplied; /* its colour is already multiplied by alpha */
    int reserved[6];
} pixfuse_overlay_picture;

/* Holds such a picture, with its kernel, its scaled copy and its visible box. It serves one thread and one stream at a
 * time. */
typedef struct pixfuse_overlay pixfuse_overlay;

/* Destroy it before its context. */
PIXFUSE_API pixfuse_status pixfuse_overlay_create(pixfuse_context *context, pixfuse_overlay **overlay,
                                                  pixfuse_error *error);
/* The pixels are not copied, and must stay as they are for as long as they are drawn. Call this whenever they change,
 * and only then: it forgets what is known of them. After a failure the overlay keeps its old picture. */
PIXFUSE_API pixfuse_status pixfuse_overlay_set_picture(pixfuse_overlay *overlay, const pixfuse_overlay_picture *picture,
                                                       pixfuse_error *error);
/* NULL is ignored. */
PIXFUSE_API void pixfuse_overlay_destroy(pixfuse_overlay *overlay);

/* Either an overlay and where it goes, or a cursor and its state. */
typedef struct pixfuse_layer {
    pixfuse_overlay *overlay;
    int x, y;           /* of its top left corner, on a whole chroma block of the picture; it may lie outside */
    int width, height;  /* to scale it to; 0 keeps its own */
    float transparency; /* 0 leaves its alpha as it is, and 1 hides it */
    float white;        /* of an SDR overlay on PQ and HLG, in nits, 1 to 10000; 0 means 203 */

    pixfuse_cursor *cursor;
    const pixfuse_cursor_state *cursor_state;

    int reserved[8];
} pixfuse_layer;

/* Checks a layer, and sets `*touches` to 0 if it is known to leave the picture as it is. */
PIXFUSE_API pixfuse_status pixfuse_layer_touches(const pixfuse_layer *layer, const pixfuse_desc *desc, int *touches,
                                                 pixfuse_error *error);
/* Draws 1 to 8 layers, the first lowest, with a launch for each. If `src` is NULL, it draws on `dst` in place.
 * Otherwise `dst` becomes a copy of `src` with the layers on it. `premultiplied` describes those two, if they have
 * alpha. A layer's first draw, and one after a change of its format, tags or size, may load a kernel and allocate. */
PIXFUSE_API pixfuse_status pixfuse_layers_draw(const pixfuse_layer *layers, int count, const pixfuse_desc *desc,
                                               int premultiplied, const pixfuse_planes *src, const pixfuse_planes *dst,
                                               void *stream, pixfuse_error *error);

#ifdef __cplusplus
}
#endif

#endif
