#include "hdr_metadata.hpp"

#include <algorithm>
#include <cmath>

extern "C" {
#include <libavutil/hdr_dynamic_metadata.h>
#include <libavutil/mem.h>
}

namespace lavfi {
namespace {

constexpr int fraction_bits = 28;

int64_t fixed(float value) { return std::llround(std::ldexp(value, fraction_bits)); }
AVRational rational(float value) { return {static_cast<int>(fixed(value)), 1 << fraction_bits}; }

void write_curve(AVDOVIReshapingCurve &curve, const pixfuse_reshaping &reshaping, int c)
{
    curve.num_pivots = reshaping.pieces + 1;
    std::ranges::transform(reshaping.pivots, curve.pivots, [](float pivot) { return std::lround(pivot * 1023); });
    for (int piece = 0; piece < reshaping.pieces; piece++) {
        const float *own = reshaping.coefficients[piece];
        curve.mapping_idc[piece] = own[21] != 0 ? AV_DOVI_MAPPING_MMR : AV_DOVI_MAPPING_POLYNOMIAL;
        curve.poly_order[piece] = 2;
        curve.mmr_order[piece] = 3;
        curve.poly_coef[piece][0] = curve.mmr_constant[piece] = fixed(own[0]);
        curve.poly_coef[piece][1] = fixed(own[1 + c]);
        curve.poly_coef[piece][2] = fixed(own[8 + c]);
        for (int i = 0; i < 21; i++)
            curve.mmr_coef[piece][i / 7][i % 7] = fixed(own[1 + i]);
    }
}

} // namespace

AVDOVIMetadata &add_dolby_vision(AVFrame &frame, int profile, const pixfuse_dolby_vision &mapping, int peak, int mean)
{
    size_t size = 0;
    AVDOVIMetadata *blank = av_dovi_metadata_alloc(&size);
    av_frame_remove_side_data(&frame, AV_FRAME_DATA_DOVI_METADATA);
    uint8_t *bytes = av_frame_new_side_data(&frame, AV_FRAME_DATA_DOVI_METADATA, size)->data;
    std::copy_n(reinterpret_cast<uint8_t *>(blank), size, bytes);
    av_free(blank);

    auto *rpu = reinterpret_cast<AVDOVIMetadata *>(bytes);
    AVDOVIRpuDataHeader &header = *av_dovi_get_header(rpu);
    header.vdr_rpu_profile = profile != 5;
    header.bl_video_full_range_flag = profile == 5;
    header.disable_residual_flag = profile != 7;
    header.bl_bit_depth = 10;
    header.coef_log2_denom = fraction_bits;
    for (int c = 0; c < 3; c++)
        write_curve(av_dovi_get_mapping(rpu)->curves[c], mapping.reshaping[c], c);
    AVDOVIColorMetadata &colour = *av_dovi_get_color(rpu);
    std::ranges::transform(mapping.ycc_offset, colour.ycc_to_rgb_offset, rational);
    std::ranges::transform(mapping.ycc_to_rgb, colour.ycc_to_rgb_matrix, rational);
    std::ranges::transform(mapping.rgb_to_lms, colour.rgb_to_lms_matrix, rational);
    rpu->num_ext_blocks = peak != 0;
    AVDOVIDmData &block = *av_dovi_get_ext(rpu, 0);
    block.level = 1;
    block.l1 = {0, static_cast<uint16_t>(peak), static_cast<uint16_t>(mean)};
    return *rpu;
}

void add_hdr10_plus(AVFrame &frame, int peak, int mean)
{
    av_frame_remove_side_data(&frame, AV_FRAME_DATA_DYNAMIC_HDR_PLUS);
    AVDynamicHDRPlus &plus = *av_dynamic_hdr_plus_create_side_data(&frame);
    plus.num_windows = 1;
    for (int c = 0; c < 3; c++)
        plus.params[0].maxscl[c] = {peak / (c + 1), 10000};
    plus.params[0].average_maxrgb = {mean, 10000};
}

} // namespace lavfi
