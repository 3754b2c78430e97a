// The benchmark's parts. Each runs what the settings ask for.
#pragma once

#include "cases.hpp"
#include "floor.hpp"
#include "table.hpp"
#include "tests/reference/grading.hpp"
#include "timing.hpp"

namespace bench {

// throughput.cpp
void time_conversions(const Timer &timer, Table &table);
void time_cursor(const Timer &timer, Table &table);
// Says how a downloaded output differs from the reference, or nothing.
std::string check(const pixfuse_config &config, const AVFrame &input, const AVFrame &output,
                  const pixfuse::reference::Grading &grading = {});

// moving.cpp
void time_moving(const Timer &timer, Table &table);
void time_photographs(const Timer &timer);
// Times a zoom from the whole picture to an eighth of its width, in ms. time_first_frame runs it in a fresh process.
std::string zoom_from_cold(const Timer &timer);

// chain.cpp
void time_chain(const Timer &timer, Table &table);

// grading.cpp
void time_grading(const Timer &timer, Table &table);

// ladder.cpp
void time_ladder(const Timer &timer, Table &table);

// overheads.cpp
void time_host(const Timer &timer);
void time_first_frame(const Timer &timer);
void measure_memory(const Timer &timer);
// The part of time_first_frame that runs in a fresh process.
double first_frame_milliseconds(const Timer &timer);

} // namespace bench
