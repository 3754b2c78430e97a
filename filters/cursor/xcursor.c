#include "xcursor.h"

#include <inttypes.h>
#include <string.h>

#include "libavutil/error.h"
#include "libavutil/intreadwrite.h"
#include "libavutil/mem.h"

#define IMAGE_TYPE 0xfffd0002
enum { FILE_HEADER_BYTES = 16, ENTRY_BYTES = 12, IMAGE_HEADER_BYTES = 36 };

static int parse_image(const uint8_t *file, size_t size, uint64_t position, CursorImage *image, CursorWhy *why)
{
    if (position + IMAGE_HEADER_BYTES > size)
        return ff_cursor_refuse(why, "the file is cut short: it lists an image at byte %" PRIu64, position);

    const uint8_t *header = file + position;
    const uint32_t header_bytes = AV_RL32(header), nominal_size = AV_RL32(header + 8);
    const uint32_t width = AV_RL32(header + 16), height = AV_RL32(header + 20);
    const uint32_t hot_x = AV_RL32(header + 24), hot_y = AV_RL32(header + 28);
    if (header_bytes < IMAGE_HEADER_BYTES || AV_RL32(header + 4) != IMAGE_TYPE || nominal_size > 0x7fff)
        return ff_cursor_refuse(why, "the image at byte %" PRIu64 " has a broken header", position);
    if (!width || !height || width > PIXFUSE_CURSOR_MAX_SIZE || height > PIXFUSE_CURSOR_MAX_SIZE)
        return ff_cursor_refuse(why, "it has an image of %" PRIu32 "x%" PRIu32 ", and each side must be 1 to %d", width,
                                height, PIXFUSE_CURSOR_MAX_SIZE);
    if (hot_x > width || hot_y > height)
        return ff_cursor_refuse(why, "the hotspot %" PRIu32 ",%" PRIu32 " lies outside its image", hot_x, hot_y);
    if (position + header_bytes + (uint64_t)width * height * 4 > size)
        return ff_cursor_refuse(why, "the file is cut short in the image at byte %" PRIu64, position);

    *image = (CursorImage){
        .shape = {.format = PIXFUSE_CURSOR_BGRA_PREMUL,
                  .width = (int)width,
                  .height = (int)height,
                  .data = header + header_bytes},
        .hot_x = (int)hot_x,
        .hot_y = (int)hot_y,
        .nominal_size = (int)(nominal_size ? nominal_size : height),
        .delay_ms = AV_RL32(header + 32),
    };
    return 0;
}

int ff_cursor_xcursor_parse(const uint8_t *file, size_t size, CursorImage **images, CursorWhy *why)
{
    *images = NULL;
    if (size < FILE_HEADER_BYTES || memcmp(file, "Xcur", 4) != 0 || AV_RL32(file + 4) < FILE_HEADER_BYTES)
        return ff_cursor_refuse(why, "it lacks an Xcursor header");
    const uint64_t table = AV_RL32(file + 4), entries = AV_RL32(file + 12);
    if (entries > CURSOR_FILE_MAX_IMAGES)
        return ff_cursor_refuse(why, "it lists %" PRIu64 " images, and the limit is %d", entries,
                                CURSOR_FILE_MAX_IMAGES);
    if (table + entries * ENTRY_BYTES > size)
        return ff_cursor_refuse(why, "the file is cut short in its table of contents");

    *images = av_calloc(entries + 1, sizeof(**images));
    int count = 0, ret = *images ? 0 : AVERROR(ENOMEM);
    for (uint64_t i = 0; ret >= 0 && i < entries; i++) {
        const uint8_t *entry = file + table + i * ENTRY_BYTES;
        if (AV_RL32(entry) == IMAGE_TYPE)
            ret = parse_image(file, size, AV_RL32(entry + 8), &(*images)[count++], why);
    }
    if (ret >= 0 && count)
        return count;
    av_freep(images);
    return ret < 0 ? ret : ff_cursor_refuse(why, "it has no images");
}
