// How the specialiser refuses a text.
#pragma once

#include <stdexcept>
#include <string>

namespace pixfuse::ptx {

struct Error : std::runtime_error {
    explicit Error(const std::string &why) : std::runtime_error("the loader cannot specialise this PTX: " + why) {}
};

} // namespace pixfuse::ptx
