// Which source a batch's output takes, and where its box lies in both. docs/pixels.md, "Batches", has the rules.
#pragma once

#include "cuda/abi/batch.hpp"
#include "cuda/platform/device.hpp"

namespace pixfuse::gpu {

// words_at(n) gives four words of a Picture, from word n on.
template <class WordsAt>
DEVICE Picture picture_from(WordsAt words_at)
{
    const Words<4> low = words_at(0), high = words_at(4), pitch = words_at(8), bytes = words_at(12),
                   size = words_at(16);
    const auto pointer = [](u32 first, u32 second) { return reinterpret_cast<u8 *>(u64(second) << 32 | first); };
    return {{pointer(low[0], low[1]), pointer(low[2], low[3]), pointer(high[0], high[1]), pointer(high[2], high[3])},
            {int(pitch[0]), int(pitch[1]), int(pitch[2]), int(pitch[3])},
            {int(bytes[0]), int(bytes[1]), int(bytes[2]), int(bytes[3])},
            int(size[0]),
            int(size[1]),
            int(size[2]),
            int(size[3]),
            {}};
}

DEVICE Picture picture_at(const PictureList &list, int index)
{
    if (list.table)
        return picture_from(
            [&](int word) { return load<4>(address(list.table, index, sizeof(ListedPicture)) + 4 * word); });
    Picture picture = list.first;
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        picture.data[plane] += index * list.step[plane];
    return picture;
}

// One thread looks a picture up, and hands it to the others.
DEVICE void store_picture(int first_word, const Picture &picture)
{
    UNROLL
    for (int plane = 0; plane < 4; plane++) {
        const auto bits = reinterpret_cast<u64>(picture.data[plane]);
        store_shared<2>(first_word, {u32(bits), u32(bits >> 32)}, 2 * plane);
    }
    const auto store_four = [&](int word, const int *n) {
        store_shared<4>(first_word, {u32(n[0]), u32(n[1]), u32(n[2]), u32(n[3])}, word);
    };
    const int size[4] = {picture.width, picture.height, picture.chroma_width, picture.chroma_height};
    store_four(8, picture.pitch);
    store_four(12, picture.row_bytes);
    store_four(16, size);
}

DEVICE Picture load_picture(int first_word)
{
    return picture_from([&](int word) { return load_shared<4>(first_word, word); });
}

// Of the row for this block's output.
DEVICE u32 own_word(const Rows &rows, int word)
{
    return load<1>(address(rows.first, block_index_z(), rows.pitch) + 4 * word)[0];
}

// -1 if the output has none.
DEVICE int source_index(const BatchParams &p)
{
    int index = p.sources.count == 1 ? 0 : block_index_z();
    if (p.indices.first) {
        const u32 word = own_word(p.indices, 0);
        const float number = as_float(word);
        index = !p.float_indices ? int(word) : number >= 0 && number < largest_coordinate ? int(number) : -1;
    }
    const bool is_counted = !p.count || block_index_z() < int(load<1>(p.count)[0]);
    return is_counted && u32(index) < u32(p.sources.count) ? index : -1;
}

DEVICE double bounded(double value, double low, double high) { return value < low ? low : value > high ? high : value; }

// One direction of a box: from `from` on, `length` source pixels become `scaled` outputs, which start at `offset`.
struct Frame {
    double from, length;
    int scaled, offset;
    int first, last; // the outputs that show the picture. There may be none
    int low, high;   // the source pixels that may be read
    bool keeps_size; // in both directions
};

struct Extents {
    double own, other;
};

DEVICE int scaled_size(const Framing &f, Direction direction, const Extents &box)
{
    const double own = f.size[direction], other = f.size[1 - direction];
    if (f.fit == fit_contain) {
        double ratio = own * box.other < other * box.own ? own / box.own : other / box.other;
        ratio = f.no_enlarge && ratio > 1 ? 1 : ratio;
        const int block = 1 << f.place_shift[direction];
        return min(max(int(__builtin_rint(box.own * ratio / block)), 1) * block, f.size[direction]);
    }
    if (f.fit == fit_fill)
        return f.size[direction];
    const double own_least = f.short_side ? f.short_side : own, other_least = f.short_side ? f.short_side : other;
    return int(bounded(other_least * box.own / box.other, own_least, 1 << 30));
}

DEVICE Frame frame_of(const BatchConstants &k, const BatchParams &p, const Picture &source, Direction direction)
{
    const Framing &f = p.framing;
    const int size = direction == horizontal ? source.width : source.height;
    const int other_size = direction == horizontal ? source.height : source.width;
    bool is_valid = true;
    const auto edge = [&](int word, int whole) {
        const float value = p.windows.first ? as_float(own_word(p.windows, word)) : float(word < 2 ? 0 : whole);
        is_valid = is_valid && __builtin_fabsf(value) <= largest_coordinate;
        return f.outside == clips_box ? clamp(value, 0.0F, float(whole)) : value;
    };
    // Pillow subtracts in single precision.
    const auto length = [&](float from, float to) {
        return k.method == as_pillow ? double(to - from) : double(to) - from;
    };
    const float from = edge(direction, size), to = edge(2 + direction, size);
    const float other_from = edge(1 - direction, other_size), other_to = edge(3 - direction, other_size);
    const Extents box{length(from, to), length(other_from, other_to)};
    if (!is_valid || !(box.own >= least_box_side && box.other >= least_box_side))
        return {0, 1, 1, 0, 0, -1, 0, 0, false};

    Frame frame{from, box.own, scaled_size(f, direction, box), 0, 0, 0, 0, size - 1, false};
    frame.keeps_size =
        frame.scaled == box.own && scaled_size(f, Direction(1 - direction), {box.other, box.own}) == box.other;
    const int spare = f.size[direction] - frame.scaled;
    if (!f.top_left) // a cut rounds halves to even
        frame.offset = spare >= 0 ? spare >> 1 & -(1 << f.place_shift[direction]) : (spare + (spare >> 1 & 1)) >> 1;
    frame.first = max(frame.offset, 0);
    frame.last = min(frame.offset + frame.scaled, f.size[direction]) - 1;
    if (f.outside == shows_fill) {
        const auto outputs_before = [&](double pixel) {
            const double count = __builtin_ceil((pixel - from) * frame.scaled / box.own - 0.5) + frame.offset;
            return int(bounded(count, 0, f.size[direction]));
        };
        frame.first = max(frame.first, outputs_before(0));
        frame.last = min(frame.last, outputs_before(size) - 1);
    }
    if (!f.taps_leave_box) {
        frame.low = clamp(int(floor(from)), 0, size - 1);
        frame.high = clamp(int(__builtin_ceilf(to)) - 1, 0, size - 1);
    }
    return frame;
}

// The part of the output that is not border lies at the start of shared memory, as the first output of each direction
// and the one after its last.
DEVICE void store_shown(Direction direction, int first, int last)
{
    store_shared<2>(2 * direction, {u32(first), u32(last + 1)});
}

DEVICE Box load_shown()
{
    const Words<4> words = load_shared<4>(0);
    return {int(words[0]), int(words[2]), int(words[1]), int(words[3])};
}

} // namespace pixfuse::gpu
