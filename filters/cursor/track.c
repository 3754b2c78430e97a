/* The cursor_track filter: records cursor metadata in a text file, or plays it back. It never touches pixels. */
#include "track.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "../common/compat.h"

#include "libavfilter/video.h"
#include "libavutil/file.h"
#include "libavutil/file_open.h"

#define OPTIONS_OF CursorTrackFilter
#include "../common/options.h"

#define MAX_TIME ((int64_t)CURSOR_TRACK_MAX_SECONDS * AV_TIME_BASE)
#define OFFSET_UNSET INT64_MAX
#define NO_SAMPLES "it has no line of the form: seconds x y"

enum { MODE_READ, MODE_WRITE };

typedef struct CursorTrackFilter {
    const AVClass *class;
    char *path;
    int mode;
    int64_t offset;
    CursorPlayback playback;
    CursorTrackForm form;

    CursorTrack track;
    CursorWhy why_cut;
    int64_t first_frame, last_frame; /* the earliest and the latest time played */
    CursorTrackWriter writer;
    int64_t old_end; /* of a track that was in the file already; INT64_MAX if it cannot be continued */
    int write_error; /* after one, nothing more is written, so the file stays a track */
    int warned_time, warned_frame;
} CursorTrackFilter;

static int refuse_file(AVFilterContext *ctx, const char *verb, int error, const char *cause)
{
    const CursorTrackFilter *s = ctx->priv;
    av_log(ctx, AV_LOG_ERROR, "Cannot %s the track '%s': %s\n", verb, s->path,
           cause && error != AVERROR(ENOMEM) ? cause : av_err2str(error));
    return error;
}

/* Sets the writer's counts too, in case the track is to be continued. */
static int load(CursorTrackFilter *s, CursorWhy *why)
{
    uint8_t *bytes;
    size_t size;
    int ret = ff_cursor_map_file(s->path, &bytes, &size, why);
    if (ret < 0)
        return ret;
    if (!size)
        return ff_cursor_refuse(why, "it is empty, or not a regular file");

    const CursorTrackForm form = s->mode == MODE_READ ? s->form : (CursorTrackForm){.separator = ' '};
    ret = ff_cursor_track_parse((CursorSpan){(const char *)bytes, (const char *)bytes + size}, &form, &s->track, why);
    const CursorTrack *track = &s->track;
    if (track->has_header && track->sample_count && bytes[size - 1] == '\n')
        s->old_end = track->samples[track->sample_count - 1].time;
    s->writer.bytes = (int64_t)size;
    s->writer.entries = track->entries;
    av_file_unmap(bytes, size);
    return ret;
}

/* Nothing is erased yet: the ffmpeg program makes graphs that never see a frame. */
static int open_for_writing(AVFilterContext *ctx)
{
    CursorTrackFilter *s = ctx->priv;
    s->writer.file = avpriv_fopen_utf8(s->path, "ab");
    if (!s->writer.file)
        return refuse_file(ctx, "write", AVERROR(errno), NULL);
    if (fseek(s->writer.file, 0, SEEK_END) != 0 || ftell(s->writer.file) <= 0)
        return 0;

    CursorWhy why;
    int ret = load(s, &why);
    if (ret >= 0 && !s->track.has_header && !s->track.sample_count)
        ret = ff_cursor_refuse(&why, NO_SAMPLES);
    /* Any table of numbers reads as a track, and this one may be something else. */
    if (ret >= 0 && s->track.is_loose)
        ret = ff_cursor_refuse(&why, "it is not in the form that this filter writes");
    ff_cursor_track_free(&s->track);
    if (ret != AVERROR_INVALIDDATA)
        return ret < 0 ? refuse_file(ctx, "write", ret, why.text) : 0;
    av_log(ctx, AV_LOG_ERROR, "'%s' exists and is not a track (%s); remove it, or name another file\n", s->path,
           why.text);
    return AVERROR(EEXIST);
}

static void warn_of_doubts(AVFilterContext *ctx)
{
    const CursorTrackFilter *s = ctx->priv;
    for (const CursorDoubt *doubt = s->track.doubts; doubt < s->track.doubts + CURSOR_DOUBTS; doubt++) {
        char others[32] = "";
        if (doubt->count > 1)
            snprintf(others, sizeof(others), " (and %d more)", doubt->count - 1);
        if (doubt->count)
            av_log(ctx, AV_LOG_WARNING, "In the track '%s', line %d%s: %s\n", s->path, doubt->line, others,
                   doubt->why.text);
    }
    if (*s->why_cut.text)
        av_log(ctx, AV_LOG_WARNING, "Leaving out the unfinished end of '%s', %s\n", s->path, s->why_cut.text);
}

/* With a decimal point in any locale, so that it can be pasted into an option. */
static CursorNumbers seconds(int64_t time)
{
    CursorNumbers out;
    snprintf(out.text, sizeof(out.text), "%s%" PRId64 ".%03" PRId64, time < 0 ? "-" : "", FFABS(time) / AV_TIME_BASE,
             FFABS(time) % AV_TIME_BASE / 1000);
    return out;
}

/* A filter learns the video's span only by seeing all of it, so this comes at the end. */
static void warn_of_misfit(AVFilterContext *ctx)
{
    const CursorTrackFilter *s = ctx->priv;
    const CursorTrack *track = &s->track;
    const CursorFit fit = ff_cursor_track_fit(track, s->first_frame, s->last_frame);
    if (fit == CURSOR_FIT_GOOD)
        return;
    const int64_t start = track->samples[0].time, end = track->samples[track->sample_count - 1].time;
    av_log(ctx, AV_LOG_WARNING,
           "The track '%s' runs from %s to %s s and the video from %s to %s s, so %s. %s offset=%s %s\n", s->path,
           seconds(start).text, seconds(end).text, seconds(s->first_frame).text, seconds(s->last_frame).text,
           fit == CURSOR_FIT_MISSES ? "the cursor stood still" : "the track barely started",
           track->unit_is_known ? "Give" : "If its times are not seconds, give time_unit=ms or us. If they are, give",
           fit == CURSOR_FIT_MISSES ? seconds(start - s->first_frame).text : "0",
           fit == CURSOR_FIT_MISSES ? "to start them together" : "to say that this is meant");
}

static av_cold int init(AVFilterContext *ctx)
{
    CursorTrackFilter *s = ctx->priv;
    s->old_end = s->first_frame = INT64_MAX;
    s->last_frame = INT64_MIN;
    if (!s->path) {
        av_log(ctx, AV_LOG_ERROR, "Name the track, as in cursor_track=file=cursor.txt\n");
        return AVERROR(EINVAL);
    }
    if (s->form.separator && !strchr(" \t,;", s->form.separator)) {
        av_log(ctx, AV_LOG_ERROR, "The separator must be auto, space, tab, comma or semicolon\n");
        return AVERROR(EINVAL);
    }
    if (s->mode == MODE_WRITE)
        return open_for_writing(ctx);

    CursorWhy why;
    const int ret = load(s, &why);
    if (ret < 0)
        return refuse_file(ctx, "read", ret, why.text);
    if (!s->track.sample_count) {
        warn_of_doubts(ctx);
        return refuse_file(ctx, "read", AVERROR_INVALIDDATA, s->track.cut_line ? why.text : NO_SAMPLES);
    }
    if (s->track.cut_line)
        s->why_cut = why;
    return 0;
}

static av_cold void uninit(AVFilterContext *ctx)
{
    CursorTrackFilter *s = ctx->priv;
    if (s->offset == OFFSET_UNSET && s->track.sample_count && s->first_frame <= s->last_frame)
        warn_of_misfit(ctx);
    if (s->writer.file)
        fclose(s->writer.file);
    ff_cursor_track_writer_free(&s->writer);
    ff_cursor_track_free(&s->track);
}

/* The ffmpeg program rebuilds its graph when the video's size changes. The new filter goes on where the old stopped. */
static int replace_unless_continued(CursorTrackFilter *s, int64_t time)
{
    if (s->writer.started || !s->writer.bytes || time > s->old_end)
        return 0;
    fclose(s->writer.file);
    s->writer = (CursorTrackWriter){.file = avpriv_fopen_utf8(s->path, "wb")};
    return s->writer.file ? 0 : AVERROR(errno);
}

static int record(AVFilterContext *ctx, const AVFrame *frame, int64_t time)
{
    CursorTrackFilter *s = ctx->priv;
    int ret = replace_unless_continued(s, time);
    if (ret < 0)
        return ret;

    CursorMetadata cursor;
    CursorWhy why;
    ret = ff_cursor_metadata_read(frame->metadata, &cursor, &why);
    if (ret >= 0 && !cursor.has_position)
        ret = ff_cursor_refuse(&why, "it has no " CURSOR_KEY("x") "; x11grab needs -export_mouse 1");
    if (ret >= 0) {
        if (cursor.space.ref[0] == 0) {
            cursor.space.ref[0] = frame->width;
            cursor.space.ref[1] = frame->height;
        }
        ret = ff_cursor_track_write(&s->writer, time, &cursor, &why);
    }
    if (ret != AVERROR_INVALIDDATA)
        return ret;

    if (!s->warned_frame)
        av_log(ctx, AV_LOG_WARNING, "The track has no cursor for the frame at %.3f s, since %s. This is said once\n",
               (double)time / AV_TIME_BASE, why.text);
    s->warned_frame = 1;
    const CursorMetadata hidden = {
        .x = s->writer.last.x, .y = s->writer.last.y, .space.ref = {frame->width, frame->height}, .clicks = -1};
    ret = ff_cursor_track_write(&s->writer, time, &hidden, &why);
    return ret == AVERROR_INVALIDDATA ? 0 : ret;
}

static int handle_frame(AVFilterContext *ctx, AVFrame *frame)
{
    CursorTrackFilter *s = ctx->priv;
    if (frame->pts == AV_NOPTS_VALUE) {
        if (!s->warned_time)
            av_log(ctx, AV_LOG_WARNING, "Passing on frames that have no timestamp; setpts can give them one\n");
        s->warned_time = 1;
        return 0;
    }
    const int64_t offset = s->offset == OFFSET_UNSET ? 0 : s->offset;
    const int64_t time = av_clip64(
        av_sat_add64(av_rescale_q(frame->pts, ctx->inputs[0]->time_base, AV_TIME_BASE_Q), offset), -MAX_TIME, MAX_TIME);

    if (s->mode == MODE_READ) {
        /* Not at the start, which the ffmpeg program goes through twice. */
        if (s->first_frame > s->last_frame)
            warn_of_doubts(ctx);
        s->first_frame = FFMIN(s->first_frame, time);
        s->last_frame = FFMAX(s->last_frame, time);
        const CursorMetadata cursor = ff_cursor_track_at(&s->track, &s->playback, time);
        return ff_cursor_metadata_write(&frame->metadata, &cursor);
    }
    if (!s->write_error) {
        s->write_error = record(ctx, frame, time);
        if (s->write_error == AVERROR(EFBIG))
            av_log(ctx, AV_LOG_WARNING, "The track '%s' is full, at %d lines or %d MiB, and ends at %.3f s\n", s->path,
                   CURSOR_TRACK_MAX_ENTRIES, CURSOR_TRACK_MAX_BYTES >> 20, (double)time / AV_TIME_BASE);
    }
    return s->write_error && s->write_error != AVERROR(EFBIG) ? refuse_file(ctx, "write", s->write_error, NULL) : 0;
}

static int filter_frame(AVFilterLink *inlink, AVFrame *frame)
{
    const int ret = handle_frame(inlink->dst, frame);
    if (ret >= 0)
        return ff_filter_frame(inlink->dst->outputs[0], frame);
    av_frame_free(&frame);
    return ret;
}

// clang-format off
#define SECONDS(name, help, field, initial, min, max) \
    OPTION(name, help, field, DURATION, .i64 = (initial), min, max, OPTION_FLAGS, NULL)

static const AVOption cursor_track_options[] = {
    TEXT_OPTION("file", "The track, a text file", path, NULL),
    CHOICE("mode", "What to do with the track", mode, MODE_READ, MODE_READ, MODE_WRITE, "mode"),
        VALUE("read", "attach its cursor to each frame", MODE_READ, "mode"),
        VALUE("write", "record each frame's cursor in it", MODE_WRITE, "mode"),
    SECONDS("offset", "Add this to a frame's time to get the track's; 0 if unset", offset, OFFSET_UNSET, -1e17, (double)OFFSET_UNSET),
    SECONDS("smooth", "On reading, average the path over this long before and after each frame", playback.smooth, 0, 0, 5e6),
    SECONDS("max_gap", "On reading, glide between lines that are at most this far apart, and else jump", playback.max_gap, 250000, 0, 1e17),
    CHOICE("time_unit", "On reading, the unit of the track's times", form.ticks_per_second, 0, 0, 1000000000, "time_unit"),
        VALUE("auto", "as its header row says, else seconds", 0, "time_unit"),
        VALUE("s", "seconds", 1, "time_unit"),
        VALUE("ms", "milliseconds", 1000, "time_unit"),
        VALUE("us", "microseconds", 1000000, "time_unit"),
        VALUE("ns", "nanoseconds", 1000000000, "time_unit"),
    CHOICE("separator", "On reading, what parts the track's cells", form.separator, 0, 0, ';', "separator"),
        VALUE("auto", "whatever its rows use", 0, "separator"),
        VALUE("space", "any run of spaces and tabs", ' ', "separator"),
        VALUE("tab", "one tab, so that two leave an empty cell", '\t', "separator"),
        VALUE("comma", "a comma", ',', "separator"),
        VALUE("semicolon", "a semicolon", ';', "separator"),
    {0},
};
// clang-format on

AVFILTER_DEFINE_CLASS(cursor_track);

static const AVFilterPad inputs[] = {{.name = "default", .type = AVMEDIA_TYPE_VIDEO, .filter_frame = filter_frame}};

const FFFilter ff_vf_cursor_track = {
    .FILTER_PUBLIC(name) = "cursor_track",
    .FILTER_PUBLIC(description) = NULL_IF_CONFIG_SMALL("Record the mouse cursor in a text file, or play it back"),
    .FILTER_PUBLIC(priv_class) = &cursor_track_class,
    .FILTER_PUBLIC(flags) = AVFILTER_FLAG_METADATA_ONLY,
    .priv_size = sizeof(CursorTrackFilter),
    .init = init,
    .uninit = uninit,
    FILTER_INPUTS(inputs),
    FILTER_OUTPUTS(ff_video_default_filterpad),
};
