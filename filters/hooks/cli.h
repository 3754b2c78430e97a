/* What the ffmpeg program calls while it builds a graph. These files are linked into that program, so they use only the
 * libraries' public functions. */
#ifndef PIXFUSE_FILTERS_HOOKS_CLI_H
#define PIXFUSE_FILTERS_HOOKS_CLI_H

#include "config.h"

#include "libavcodec/avcodec.h"
#include "libavfilter/avfilter.h"

/* What one input remembers of the frame that its graph is built for. */
typedef struct CudaInput {
    int visible_w, visible_h; /* within the crop fields; 0 if they are all 0 */
    int needs_crop;           /* a decoder of CUDA frames has cropped the right and bottom edges only */
} CudaInput;

/* What one output remembers from one building of its graph to the next. */
typedef struct CudaOutput {
    const AVCodec *encoder; /* NULL where the output feeds another graph */
    const char *muxer;      /* its name, or NULL likewise */
    int size_asked;
    int is_open;        /* the graph was built before, so the encoder's format is fixed */
    const char *on_gpu; /* the name of -pix_fmt, where the encoder takes it inside CUDA frames */
} CudaOutput;

/* The fields in which the program keeps what an output must be. Each is unset where anything will do. */
typedef struct CudaOutputTarget {
    int *format, *width, *height;
    enum AVColorSpace *matrix;
    int may_resize, may_convert;
} CudaOutputTarget;

/* The open end of a chain of filters. */
typedef struct ChainEnd {
    AVFilterContext **filter;
    int *pad;
} ChainEnd;

int cuda_chain_append(ChainEnd end, const char *name, const char *options);

#if CONFIG_LIBPIXFUSE

void cuda_input_describe(CudaInput *input, const AVFrame *frame);
/* Tells the buffer source at `end` what scale_cuda must know before the first frame. `matrix` is the display matrix
 * that the program will not apply itself, or NULL. */
int cuda_input_announce(const CudaInput *input, ChainEnd end, const int32_t *matrix);

/* With the optional patch: whether the filter should be given the program's device, for an upload before it to use. */
int cuda_upload_may_precede(const AVFilterContext *filter);
/* With the optional patch: does -s and -pix_fmt on CUDA frames with scale_cuda, and downloads them for an encoder that
 * takes software frames. It unsets what it has dealt with in `target`. */
int cuda_output_convert(CudaOutput *output, ChainEnd end, CudaOutputTarget target);

#else

#define cuda_input_describe(...)
#define cuda_input_announce(...) 0
#define cuda_upload_may_precede(...) 0
#define cuda_output_convert(...) 0

#endif

#endif
