/* With one list of tags for both inputs, whichever branch FFmpeg looks at first would decide, and scale_cuda would
 * re-code a film to match its logo. So the overlay's input waits one round, and then takes the main picture's tags. */
#include "overlay_tags.h"

#include "link.h"

#include "libavfilter/formats.h"

typedef AVFilterFormats *ListOf(const AVFilterFormatsConfig *config);

static AVFilterFormats *matrices(const AVFilterFormatsConfig *config) { return config->color_spaces; }
static AVFilterFormats *ranges(const AVFilterFormatsConfig *config) { return config->color_ranges; }

/* Narrows the link's list to the value that its frames have when no filter on the way changes it, and gives that. */
static int settle(const AVFilterLink *link, ListOf *list_of)
{
    AVFilterFormats *own = list_of(&link->outcfg);

    for (unsigned left = link->src->graph->nb_filters; left && own->nb_formats > 1; left--) {
        const AVFilterFormats *given = list_of(&link->incfg);
        if (given && (given->nb_formats == 1 || !link->src->nb_inputs)) {
            if (ff_formats_contain(own, given->formats[0]))
                own->formats[0] = given->formats[0];
            break;
        }
        if (!link->src->nb_inputs)
            break;
        link = link->src->inputs[0];
    }
    own->nb_formats = 1;
    return own->formats[0];
}

int ff_overlay_query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **in, AVFilterFormatsConfig **out)
{
    int ret;

    if (!in[0]->formats)
        return (ret = ff_link_share_cuda_lists(in[0], out[0])) < 0 ? ret : AVERROR(EAGAIN);

    /* An untagged picture is limited range. Its matrix is anyone's guess, so the overlay keeps its own. */
    const int matrix = settle(ctx->inputs[0], matrices), range = settle(ctx->inputs[0], ranges);
    if ((ret = ff_formats_ref(ff_make_formats_list_singleton(AV_PIX_FMT_CUDA), &in[1]->formats)) < 0 ||
        (ret = ff_formats_ref(matrix == AVCOL_SPC_UNSPECIFIED ? ff_all_color_spaces()
                                                              : ff_make_formats_list_singleton(matrix),
                              &in[1]->color_spaces)) < 0)
        return ret;
    return ff_formats_ref(ff_make_formats_list_singleton(range == AVCOL_RANGE_JPEG ? range : AVCOL_RANGE_MPEG),
                          &in[1]->color_ranges);
}
