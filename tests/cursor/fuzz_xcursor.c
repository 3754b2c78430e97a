/* Whatever the Xcursor parser accepts must lie within the file and the limits. */
#include <assert.h>

#include "filters/cursor/xcursor.h"
#include "libavutil/mem.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CursorImage *images;
    CursorWhy why = {{0}};
    const int count = ff_cursor_xcursor_parse(data, size, &images, &why);
    assert(count > 0 || (count < 0 && why.text[0] && !images));
    for (int i = 0; i < count; i++) {
        const pixfuse_cursor_shape *shape = &images[i].shape;
        const uint8_t *pixels = shape->data;
        assert(shape->width > 0 && shape->width <= PIXFUSE_CURSOR_MAX_SIZE);
        assert(shape->height > 0 && shape->height <= PIXFUSE_CURSOR_MAX_SIZE);
        assert(pixels >= data && (size_t)(pixels - data) + (size_t)shape->width * shape->height * 4 <= size);
        assert(images[i].nominal_size > 0);
    }
    av_free(images);
    return 0;
}
