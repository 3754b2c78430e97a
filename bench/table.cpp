#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace bench {
namespace {

void print(double value, int decimals)
{
    if (value > 0)
        std::printf(" %7.*f", decimals, value);
    else
        std::printf(" %7s", "-");
}

// Over the rows that have both times.
double mean_ratio(const std::vector<Row> &rows, double Row::*above, double Row::*below)
{
    double sum = 0;
    int count = 0;
    for (const Row &row : rows) {
        if (row.*above > 0 && row.*below > 0) {
            sum += std::log(row.*above / row.*below);
            count++;
        }
    }
    return count ? std::exp(sum / count) : 0;
}

void print_line(const std::string &name, const Row &times, const std::vector<Row> &rows, const std::string &last)
{
    std::printf("%-10s %-62s", rows[0].group.c_str(), name.c_str());
    print(times.ours, 1);
    print(times.ours > 0 ? times.bytes / times.ours / 1000 : 0, 0);
    print(times.floor, 1);
    print(mean_ratio(rows, &Row::ours, &Row::floor), 2);
    print(times.copy, 1);
    print(times.stock, 1);
    print(mean_ratio(rows, &Row::stock, &Row::ours), 2);
    print(times.npp, 1);
    print(mean_ratio(rows, &Row::npp, &Row::ours), 2);
    std::printf("  %s\n", last.c_str());
    std::fflush(stdout);
}

} // namespace

void Table::add(const Row &row)
{
    if (!group_.empty() && group_[0].group != row.group)
        end_group();
    if (!has_heading_)
        std::printf("%-10s %-62s %7s %7s %7s %7s %7s %7s %7s %7s %7s  %s\n", "group", "case", "us", "GB/s", "floor",
                    "x floor", "copy", "stock", "faster", "npp", "faster", "output");
    has_heading_ = true;
    all_right_ = all_right_ && row.wrong.empty();
    group_.push_back(row);
    print_line(row.name, row, {row}, row.wrong.empty() ? "right" : "WRONG: " + row.wrong);
}

void Table::end_group()
{
    constexpr size_t worst_count = 10;
    const auto ratio = [](const Row &row) { return row.floor > 0 ? row.ours / row.floor : 0; };
    std::ranges::stable_sort(group_, std::greater{}, ratio);
    if (group_.size() > 1) {
        char last[64];
        std::snprintf(last, sizeof(last), "at worst %.2f x floor", ratio(group_[0]));
        print_line("geomean", {}, group_, last);
    }
    for (size_t i = 0; group_.size() > 2 * worst_count && i < worst_count; i++)
        std::printf("%-10s %-62s %7.1f us, %.2f x floor\n", "  worst", group_[i].name.c_str(), group_[i].ours,
                    ratio(group_[i]));
    group_.clear();
}

} // namespace bench
