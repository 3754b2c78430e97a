// Prints one line a case, and the geometric means of each group.
#pragma once

#include <string>
#include <vector>

namespace bench {

// Times are in microseconds, and 0 where there is none.
struct Row {
    std::string group, name;
    double bytes = 0, ours = 0, floor = 0, copy = 0, stock = 0, npp = 0;
    std::string wrong = {}; // how the output differs from the reference, if it does
};

class Table {
public:
    void add(const Row &row);
    void end_group();
    bool all_right() const { return all_right_; }

private:
    std::vector<Row> group_;
    bool has_heading_ = false, all_right_ = true;
};

} // namespace bench
