// A cache of the things that were used last, for several threads.
#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

namespace pixfuse {

template <class Thing>
class Recent {
public:
    // Null if none matches.
    template <class Matches>
    std::shared_ptr<Thing> find(Matches matches)
    {
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find_if(things_, [&](const auto &thing) { return matches(*thing); });
        if (found == things_.end())
            return nullptr;
        things_.splice(things_.begin(), things_, found);
        return things_.front();
    }

    // Gives the one that has made room for it, if any.
    std::shared_ptr<Thing> add(std::shared_ptr<Thing> thing)
    {
        const std::lock_guard lock(mutex_);
        things_.push_front(std::move(thing));
        if (things_.size() <= capacity)
            return nullptr;
        std::shared_ptr<Thing> oldest = std::move(things_.back());
        things_.pop_back();
        return oldest;
    }

    void clear() { things_.clear(); }

private:
    static constexpr std::size_t capacity = 64;

    std::mutex mutex_;
    std::list<std::shared_ptr<Thing>> things_; // most recently used first
};

} // namespace pixfuse
