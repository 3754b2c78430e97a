/* The input is KEY=VALUE lines. Metadata is refused with a reason, or else it places, converts and decodes. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "filters/cursor/metadata.h"
#include "libavutil/avstring.h"
#include "libavutil/mem.h"

static void use(const AVDictionary *metadata)
{
    CursorMetadata cursor;
    CursorWhy why = {{0}};
    if (ff_cursor_metadata_read(metadata, &cursor, &why) < 0) {
        assert(why.text[0] && !strchr(why.text, '\n'));
        return;
    }
    const CursorPlace place = ff_cursor_metadata_place(&cursor, (int[]){0, 0, 0, 0}, 64, 48);
    assert(isfinite(place.x) && isfinite(place.y) && place.clip[0] <= place.clip[2] && place.clip[1] <= place.clip[3]);
    ff_cursor_metadata_place(&cursor, (int[]){3, 5, 32, 16}, 64, 48);

    uint8_t *pixels = NULL;
    if (cursor.shape.data && ff_cursor_shape_decode(&cursor.shape, &pixels, &why) >= 0)
        assert(pixels && cursor.shape.width <= PIXFUSE_CURSOR_MAX_SIZE && cursor.shape.height > 0);
    av_free(pixels);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = av_strndup((const char *)data, size);
    AVDictionary *metadata = NULL;
    av_dict_parse_string(&metadata, text, "=", "\n", AV_DICT_MATCH_CASE);
    use(metadata);

    const pixfuse_config turned = {
        .src = {.width = 64, .height = 48}, .dst = {.width = 40, .height = 32}, .place_w = 24};
    const int ret = ff_cursor_metadata_transform(&metadata, &turned, (double[]){0, -0.5, 24, 0.5, 0, 0});
    assert(ret == 0);
    use(metadata);

    ff_cursor_metadata_write(&metadata, NULL);
    assert(!av_dict_get(metadata, CURSOR_KEY(""), NULL, AV_DICT_IGNORE_SUFFIX | AV_DICT_MATCH_CASE));
    av_dict_free(&metadata);
    av_free(text);
    return 0;
}
