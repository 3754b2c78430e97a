#include "graph.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/mem.h>
}

namespace lavfi {

Graph::Graph(const AVFrame &like, const std::string &description, const AVFrame *second)
{
    must(open(like, description, {}, second), description);
}

int Graph::add_source(const AVFrame &like, AVFilterContext *&source)
{
    source = avfilter_graph_alloc_filter(graph_.get(), avfilter_get_by_name("buffer"), "in");
    const std::unique_ptr<AVBufferSrcParameters, decltype(&av_free)> parameters(av_buffersrc_parameters_alloc(),
                                                                                av_free);
    if (!source || !parameters)
        return AVERROR(ENOMEM);

    parameters->format = like.format;
    parameters->width = like.width;
    parameters->height = like.height;
    parameters->time_base = {1, 25};
    parameters->sample_aspect_ratio = like.sample_aspect_ratio;
    parameters->color_space = like.colorspace;
    parameters->color_range = like.color_range;
    parameters->hw_frames_ctx = like.hw_frames_ctx;
#if LIBAVFILTER_VERSION_MAJOR >= 11
    parameters->alpha_mode = like.alpha_mode;
    parameters->side_data = like.side_data;
    parameters->nb_side_data = like.nb_side_data;
#endif
    const int status = av_buffersrc_parameters_set(source, parameters.get());
    return status < 0 ? status : avfilter_init_str(source, nullptr);
}

int Graph::open(const AVFrame &like, const std::string &description, const std::function<void()> &on_start,
                const AVFrame *second)
{
    sinks_.clear();
    sinks_.reserve(1);
    graph_.reset(avfilter_graph_alloc());
    if (!graph_)
        return AVERROR(ENOMEM);
    graph_->nb_threads = 1;

    AVFilterGraphSegment *segment = nullptr;
    AVFilterInOut *inputs = nullptr, *outputs = nullptr;
    int status = add_source(like, sources_[0]);
    if (status >= 0 && second)
        status = add_source(*second, sources_[1]);
    if (status >= 0)
        status = avfilter_graph_segment_parse(graph_.get(), description.c_str(), 0, &segment);
    const Owned<AVFilterGraphSegment, avfilter_graph_segment_free> owned_segment(segment);
    if (status >= 0)
        status = avfilter_graph_segment_create_filters(segment, 0);
    if (status >= 0)
        status = avfilter_graph_segment_apply_opts(segment, 0);
    if (on_start)
        on_start();
    if (status >= 0)
        status = avfilter_graph_segment_apply(segment, 0, &inputs, &outputs);
    const Owned<AVFilterInOut, avfilter_inout_free> owned_inputs(inputs), owned_outputs(outputs);

    if (status >= 0)
        status = inputs ? avfilter_link(sources_[0], 0, inputs->filter_ctx, inputs->pad_idx) : AVERROR(EINVAL);
    if (status >= 0 && second)
        status = inputs->next ? avfilter_link(sources_[1], 0, inputs->next->filter_ctx, inputs->next->pad_idx)
                              : AVERROR(EINVAL);
    for (const AVFilterInOut *output = outputs; output && status >= 0; output = output->next) {
        status = avfilter_graph_create_filter(&sinks_.emplace_back(), avfilter_get_by_name("buffersink"), "out",
                                              nullptr, nullptr, graph_.get());
        if (status >= 0)
            status = avfilter_link(output->filter_ctx, output->pad_idx, sinks_.back(), 0);
    }
    return status < 0 ? status : avfilter_graph_config(graph_.get(), nullptr);
}

int Graph::push(const AVFrame &frame, size_t input) { return av_buffersrc_write_frame(sources_[input], &frame); }

int Graph::give(AVFrame &frame) { return av_buffersrc_add_frame(sources_[0], &frame); }

int Graph::pull(AVFrame &frame, size_t output)
{
    av_frame_unref(&frame);
    return av_buffersink_get_frame(sinks_[output], &frame);
}

int Graph::command(const char *target, const std::string &name, const std::string &argument)
{
    return avfilter_graph_send_command(graph_.get(), target, name.c_str(), argument.c_str(), nullptr, 0, 0);
}

Frame Graph::run(const AVFrame &frame)
{
    Frame result = new_frame();
    must(push(frame), "pushing a frame");
    must(pull(*result), "pulling a frame");
    return result;
}

} // namespace lavfi
