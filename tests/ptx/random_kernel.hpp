// Small kernels for the specialiser's tests, in the form that ptx/embed.py leaves.
#pragma once

#include <string>

namespace pixfuse::test {

// Puts statements in a kernel that declares %p<9>, %rs<9>, %r<9> and %rd<9>.
std::string kernel_with(const std::string &body);

constexpr int random_kernel_constants = 4;

// Mixes what the specialiser folds with what it must leave alone, under branches and loops, and stores the results.
// No register is read before it is written.
std::string random_kernel();

} // namespace pixfuse::test
