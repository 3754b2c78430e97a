// Reads .cube files: Adobe's, with TITLE and DOMAIN_MIN, and Resolve's, with input ranges and a shaper.
#include "core/colour/lut.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>
#include <string>

#include "core/runtime/error.hpp"

namespace {

using Table = pixfuse_lut::Table;

constexpr float largest_number = 1e9F;
constexpr std::string_view blanks = " \t\f\v";

// Gives a file's lines that have something on them, and then each line's words.
class Reader {
public:
    explicit Reader(std::string_view text) : rest_(text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text) {}

    bool next_line()
    {
        for (line_ = {}; line_.empty() && !rest_.empty(); number_++) {
            const size_t end =
                std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }) - rest_.begin();
            line_ = rest_.substr(0, end);
            rest_.remove_prefix(std::min(end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1), rest_.size()));
            if (line_.find('\0') != std::string_view::npos)
                pixfuse::fail(PIXFUSE_ERROR_INVALID,
                              "line %d has a zero byte; a LUT must be a .cube file, saved as UTF-8 text", number_ + 1);
            line_ = line_.substr(0, line_.find('#'));
            skip_blanks();
        }
        return !line_.empty();
    }

    bool is_at_keyword() const
    {
        const std::string word = in_capitals(line_.substr(0, 3));
        return word[0] >= 'A' && word[0] <= 'Z' && word != "NAN" && word != "INF";
    }

    std::string keyword() { return in_capitals(next_word()); }

    // Takes the rest of the line.
    template <size_t Count>
    std::array<float, Count> numbers()
    {
        std::array<float, Count> values{};
        for (float &value : values) {
            if (line_.empty())
                refuse("it has too few numbers, and needs " + std::to_string(Count));
            const std::string_view word = next_word();
            double exact = NAN;
            const auto result = std::from_chars(word.data() + word.starts_with('+'), word.data() + word.size(), exact);
            if (result.ptr != word.data() + word.size() || !(std::fabs(exact) <= largest_number))
                refuse(quoted(word) + " is not a number within 1e9 of zero, such as 0.25");
            value = float(exact);
        }
        if (!line_.empty())
            refuse("it has " + quoted(line_) + " after its " + std::to_string(Count) +
                   (Count == 1 ? " number" : " numbers"));
        return values;
    }

    [[noreturn]] void refuse(const std::string &why) const
    {
        pixfuse::fail(PIXFUSE_ERROR_INVALID, "line %d: %s", std::max(number_, 1), why.c_str());
    }

    // Bytes that are not plain ASCII are spelled out, since they often cannot be seen.
    static std::string quoted(std::string_view text)
    {
        std::string shown = "'";
        for (const unsigned char c : text.substr(0, 32))
            shown += c >= ' ' && c <= '~'
                         ? std::string(1, char(c))
                         : std::string{'\\', 'x', "0123456789abcdef"[c >> 4], "0123456789abcdef"[c & 15]};
        return shown + "'";
    }

private:
    static std::string in_capitals(std::string_view word)
    {
        std::string capitals(word.substr(0, 32));
        for (char &c : capitals)
            c = c >= 'a' && c <= 'z' ? char(c - 'a' + 'A') : c;
        return capitals;
    }

    void skip_blanks() { line_.remove_prefix(std::min(line_.find_first_not_of(blanks), line_.size())); }

    std::string_view next_word()
    {
        const std::string_view word = line_.substr(0, line_.find_first_of(blanks));
        line_.remove_prefix(word.size());
        skip_blanks();
        return word;
    }

    std::string_view rest_, line_;
    int number_ = 0;
};

void read_size(Reader &reader, Table &table, int largest)
{
    const float size = reader.numbers<1>()[0];
    if (table.size)
        reader.refuse("the size has been given already");
    if (size != std::floor(size) || size < 2 || size > float(largest))
        reader.refuse("the size must be a whole number from 2 to " + std::to_string(largest));
    table.size = int(size);
}

void read_range(Reader &reader, Table &table)
{
    const auto [low, high] = reader.numbers<2>();
    table.low.fill(low);
    table.high.fill(high);
}

// What the header says of the table that acts first, and of the one that acts last.
struct Ends {
    Table domain;
    bool has_domain = false, video_in = false, video_out = false;
};

void read_keyword(Reader &reader, pixfuse_lut &lut, Ends &ends)
{
    const std::string keyword = reader.keyword();
    if (keyword == "LUT_1D_SIZE")
        read_size(reader, lut.channels, PIXFUSE_LUT_MAX_1D_SIZE);
    else if (keyword == "LUT_3D_SIZE")
        read_size(reader, lut.cube, PIXFUSE_LUT_MAX_3D_SIZE);
    else if (keyword == "LUT_1D_INPUT_RANGE" || keyword == "LUT_3D_INPUT_RANGE")
        read_range(reader, keyword[4] == '1' ? lut.channels : lut.cube);
    else if (keyword == "DOMAIN_MIN" || keyword == "DOMAIN_MAX")
        (keyword == "DOMAIN_MIN" ? ends.domain.low : ends.domain.high) = reader.numbers<3>();
    else if (keyword == "LUT_IN_VIDEO_RANGE" || keyword == "LUT_OUT_VIDEO_RANGE")
        (keyword[4] == 'I' ? ends.video_in : ends.video_out) = true;
    else if (!keyword.starts_with("TITLE"))
        reader.refuse(Reader::quoted(keyword) + " is not a keyword of .cube files");
    ends.has_domain |= keyword.starts_with("DOMAIN");
}

// In Resolve's video range, black and white lie at the 10-bit codes 64 and 940.
void from_video_range(std::array<float, 3> &values)
{
    for (float &value : values)
        value = float((value * 1023.0 - 64) / 876);
}

// Starts at the table's first row, and gives whether any line follows its last.
bool read_entries(Reader &reader, bool has_line, Table &table, size_t count)
{
    for (int c = 0; c < 3; c++)
        if (count && !(table.high[c] - table.low[c] >= 1e-9F))
            reader.refuse("the header gives an input range whose maximum is not above its minimum");
    for (; table.entries.size() < count; has_line = reader.next_line()) {
        if (!has_line)
            reader.refuse("the file ends after " + std::to_string(table.entries.size()) + " of the table's " +
                          std::to_string(count) + " rows");
        table.entries.push_back(reader.numbers<3>());
    }
    return has_line;
}

} // namespace

pixfuse_lut::pixfuse_lut(std::string_view text)
{
    static std::atomic<std::uint64_t> count;
    serial = ++count;
    PIXFUSE_REQUIRE(text.size() <= PIXFUSE_LUT_MAX_BYTES, "it has %zu bytes, and the limit is %d", text.size(),
                    PIXFUSE_LUT_MAX_BYTES);

    Reader reader(text);
    Ends ends;
    bool has_line = reader.next_line();
    for (; has_line && reader.is_at_keyword(); has_line = reader.next_line())
        read_keyword(reader, *this, ends);
    if (!channels.size && !cube.size)
        reader.refuse("no LUT_3D_SIZE or LUT_1D_SIZE has come by here, so this is not a .cube file");

    Table &first = channels.size ? channels : cube;
    if (ends.has_domain) {
        first.low = ends.domain.low;
        first.high = ends.domain.high;
    }
    if (ends.video_in) {
        from_video_range(first.low);
        from_video_range(first.high);
    }
    has_line = read_entries(reader, has_line, channels, channels.size);
    if (read_entries(reader, has_line, cube, size_t(cube.size) * cube.size * cube.size))
        reader.refuse("the table has more rows than its size calls for");
    if (ends.video_out)
        std::ranges::for_each((cube.size ? cube : channels).entries, from_video_range);
}
