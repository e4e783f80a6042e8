#pragma once

#include <functional>

#include "keel/runtime/portability.hpp"

namespace keel {

/// The threads that this rank has for work on the host.
int host_threads();

/// Shares out `work(item, thread)`. If any call throws, this throws what the lowest item did.
void for_each_on_host(Index count, const std::function<void(Index, int)>& work);

}  // namespace keel
