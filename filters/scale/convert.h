/* The filter behind scale_cuda and the other filters of this folder, which differ only in their options. */
#ifndef PIXFUSE_FILTERS_CONVERT_H
#define PIXFUSE_FILTERS_CONVERT_H

#include "../common/convert_options.h"

#include "libavfilter/ccfifo.h"
#include "libavfilter/filters.h"
#include "libavutil/eval.h"

/* The part of a frame that its crop fields leave, and the moment. */
typedef struct Visible {
    int x, y, w, h;
    AVRational sar;
    enum AVPixelFormat format;
    double n, t;
    double cursor[2]; /* within this part */
} Visible;

/* Everything about an input frame that its conversion depends on. It has no padding, so that memcmp compares it. */
typedef struct Source {
    double crop[CROP_COUNT]; /* within the whole frame */
    double peak;             /* nits; 0 if unknown */
    double implausible_peak; /* one that the frame states and that is ignored, or NaN */
    int format, width, height;
    AVRational sar;
    int rotate, hflip, vflip;
    int crop_moves;
    int keeps_crop_fields; /* the whole frame is converted, and they stay on it */
    int interlaced;        /* resample the fields apart */
    int unasked_fields;    /* flagged as interlaced, and no option says what to do about it */
    int premultiplied;
    int dolby_vision, dolby_vision_5; /* there is a mapping that suits the frame; it is of profile 5 */
    int decodes_dolby_vision;
    Tags tags;
    int deint; /* pixfuse_deint */
} Source;

#define TRANSFORM_TEXT_SIZE 224

/* What becomes of such a frame. */
typedef struct Conversion {
    pixfuse_config config;
    double transform[6];
    enum AVPixelFormat src_format, dst_format; /* planar RGB where YUV frames hold that */
    Tags in, wanted;                           /* how the input is read, and what is asked of the output */
    Tags tags;                                 /* of the output */
    int ignores_gbr_tag;
    AVRational sar;
    char transform_text[TRANSFORM_TEXT_SIZE]; /* for the metadata; empty until a frame has needed it */
    unsigned changes;                         /* pixfuse_change */
    int keeps_samples;                        /* the frame may be passed on */
} Conversion;

#define CHANGES_FRAMING (PIXFUSE_CHANGE_CROP | PIXFUSE_CHANGE_ORIENTATION | PIXFUSE_CHANGE_BORDER)
#define CHANGES_GEOMETRY (CHANGES_FRAMING | PIXFUSE_CHANGE_SIZE)

static inline int keeps(const Conversion *conversion, unsigned changes) { return !(conversion->changes & changes); }

static inline int is_given(const Tags *tags, Tag tag) { return ff_pixfuse_tag_is_set(tag, tags->of[tag]); }

static inline int asks_for_light(const ConvertOptions *options)
{
    return options->tone_maps || options->config.lut || is_given(&options->out, TAG_TRANSFER) ||
           is_given(&options->out, TAG_PRIMARIES);
}

static inline const void *side_data_of(const AVFrame *frame, enum AVFrameSideDataType type, size_t size)
{
    const AVFrameSideData *side_data = av_frame_get_side_data(frame, type);
    return side_data && side_data->size >= size ? side_data->data : NULL;
}

/* The matters that a filter warns of. */
typedef enum Warning {
    WARNING_MATRIX,
    WARNING_LINK_MATRIX,
    WARNING_HDR,
    WARNING_TRANSFER,
    WARNING_PEAK,
    WARNING_DOLBY_VISION,
    WARNING_RPU,
    WARNING_FIELDS,
    WARNING_LATE_ROTATION,
    WARNING_FLOAT_OUTPUT,
    WARNING_FLOAT_INPUT,
    WARNING_BAYER,
    WARNING_COUNT
} Warning;

#define WARN_ONCE(ctx, warning, ...)                                                                                   \
    av_log_once(ctx, AV_LOG_WARNING, AV_LOG_TRACE, &((Convert *)(ctx)->priv)->warned[warning], __VA_ARGS__)

/* The frames that deinterlacing holds. */
typedef struct Fields {
    AVFrame *previous, *own, *next;
    unsigned job_field; /* pixfuse_field, for the frame that is being made of `own` */
    int has_started, has_ended;
    int halves_time_base;
    CCFifo captions;
} Fields;

/* In nits; 0 if unknown. */
typedef struct Scene {
    float peak, mean;
} Scene;

/* What the stream's last good RPU said. */
typedef struct DolbyVision {
    pixfuse_dolby_vision mapping;
    Scene scene;
    double peak; /* of the mastering display, in nits */
    int has_mapping, is_profile_5;
} DolbyVision;

/* Each pair is across and down. */
typedef struct Border {
    int size[2];     /* of the output */
    int position[2]; /* of the picture in it */
} Border;

/* The start of each filter's private data. */
typedef struct Convert {
    const AVClass *class;
    ConvertOptions options;

    /* For a filter that sets the output's size and the picture's place itself, or NULL. */
    int (*border_of)(AVFilterContext *ctx, const Source *source, int is_link, Border *border);

    AVExpr *crop[CROP_COUNT];
    Fields fields;
    DolbyVision dolby_vision;
    Scene scene; /* of the last frame, for its job */
    pixfuse_lut *lut;
    AVBufferRef *pool; /* of the output link; the input's own if frames may be passed on */
    AVFrame *spare;    /* empty between frames */
    pixfuse_context *context;
    pixfuse_plan *plan;

    Visible visible; /* of the last frame, or of the link */
    Source source;   /* of the last frame; its width is 0 when `conversion` is not valid */
    Conversion conversion;
    int plan_is_current; /* it suits `conversion`, or differs only in a crop that moves */
    int plan_is_aligned;
    int is_independent;         /* of the job before it; see pixfuse_job */
    int crop_has_moved;         /* or its expressions say that it will */
    int link_is_cropped;        /* an earlier filter has announced crop fields, and may move them */
    const int32_t *link_matrix; /* stands in for a frame's display matrix; may be NULL */
    int link_is_rotated;
    int link_is_whole; /* nothing has announced crop fields, and the options ask for no other size or window */
    int negotiated_matrix, negotiated_range; /* of the output link, whose own fields follow the frames */
    int warned[WARNING_COUNT];
} Convert;

/* ---- convert.c: the filter's life ---- */

int ff_convert_init(AVFilterContext *ctx);
/* For a filter with one job: it keeps the format, the tags and every sample that the job leaves alone. */
int ff_convert_init_unscaled(AVFilterContext *ctx);
void ff_convert_set_fill(ConvertOptions *options, const uint8_t rgba[4]);
void ff_convert_uninit(AVFilterContext *ctx);
/* A filter with several conversions gives each a copy of its context, with a Convert, an input and an output of its
 * own. */
AVFilterContext ff_convert_part(const AVFilterContext *ctx, Convert *part, AVFilterLink **inlink,
                                AVFilterLink **outlink);
/* The part has borrowed the library's context, and any LUT. */
void ff_convert_uninit_part(const AVFilterContext *ctx, Convert *part);
int ff_convert_config_output(AVFilterContext *ctx);
/* Makes `s->conversion` suit the frame. */
int ff_convert_follow(AVFilterContext *ctx, const AVFrame *frame);
/* Does that, and takes an output frame from the pool if one is needed. It queues nothing. */
int ff_convert_prepare(AVFilterContext *ctx, const AVFrame *frame);
/* Then gives `frame` the converted picture and its tags. */
int ff_convert_finish(AVFilterContext *ctx, AVFrame *frame);
/* Does both. */
int ff_convert_frame(AVFilterContext *ctx, AVFrame *frame);
int ff_convert_filter_frame(AVFilterLink *inlink, AVFrame *frame);
extern const AVFilterPad ff_convert_inputs[1], ff_convert_outputs[1];

/* ---- convert_fields.c: deinterlacing ---- */

int ff_convert_config_fields(AVFilterContext *ctx);
/* Takes the frame, and sends on what is made of the one before it. */
int ff_convert_hold_frame(AVFilterContext *ctx, AVFrame *frame);
int ff_convert_request_frame(AVFilterContext *ctx);
void ff_convert_add_fields(const Fields *fields, pixfuse_job *job);
void ff_convert_free_fields(Fields *fields);

/* ---- convert_plan.c: the library's plan ---- */

/* Queues `s->conversion` from one frame into the other. */
int ff_convert_run(AVFilterContext *ctx, const AVFrame *in, const AVFrame *out);

/* ---- convert_color.c: formats and tags ---- */

/* Any input; the output link carries `matrix` and `range` where they are set. Either link may be NULL. */
int ff_convert_negotiate(const AVFilterContext *ctx, AVFilterFormatsConfig *in, AVFilterFormatsConfig *out, int matrix,
                         int range);
/* Whether a player would choose this YUV picture's matrix by its size. */
int ff_convert_matrix_is_open(const Source *source, const Tags *in);
/* Fills in the formats, the tags that go in, and `src` and `dst` of the configuration, or refuses a format. */
int ff_convert_describe(AVFilterContext *ctx, const Source *source, enum AVPixelFormat format, Conversion *conversion);
/* Refuses tags that the configuration acts on and has no formula for. Then resolves it, and tags the output. */
int ff_convert_resolve(AVFilterContext *ctx, const Source *source, Conversion *conversion);
/* Tells later filters the tags that RGB gets when it becomes YUV, which negotiation could not know. */
void ff_convert_tag_link(AVFilterLink *outlink, const Conversion *conversion, int from_frame);

/* ---- convert_geometry.c: size, crop, rotation and aspect ---- */

int ff_convert_parse_crop(AVFilterContext *ctx, int which, const char *text, AVExpr **expression);
/* Each fills in the size, crop, rotation and SAR of `source`. */
int ff_convert_link_geometry(AVFilterContext *ctx, Source *source);
int ff_convert_frame_geometry(AVFilterContext *ctx, const AVFrame *frame, Source *source);
/* Sets the output link's size. */
int ff_convert_size_link(AVFilterContext *ctx, const Source *source, enum AVPixelFormat format);
/* Fills in the geometry of a conversion whose pictures are described. */
int ff_convert_place(AVFilterContext *ctx, const Source *source, Conversion *conversion);
/* Takes a command. A crop that does not fit the input is refused, and the old one stays. */
int ff_convert_set_crop(AVFilterContext *ctx, const char *command, const char *argument);

/* ---- convert_warn.c ---- */

void ff_convert_warn(AVFilterContext *ctx, const Source *source, const Conversion *conversion);

/* ---- convert_hdr.c ---- */

/* Sets `s->scene`, and fills in the peaks and Dolby Vision of a `source` that has its format and tags. */
void ff_convert_read_hdr(AVFilterContext *ctx, const AVFrame *frame, Source *source);

/* ---- convert_transform.c ---- */

/* Says in the metadata of a converted frame where the source's pixels went. */
int ff_convert_record_transform(AVFilterContext *ctx, AVFrame *frame);

/* ---- convert_side_data.c ---- */

/* Each removes what the conversion has made untrue. */
int ff_convert_prune_frame(const ConvertOptions *options, const Conversion *conversion, AVFrame *frame);
void ff_convert_prune_link(const ConvertOptions *options, const Conversion *conversion, AVFilterLink *link);

#endif
