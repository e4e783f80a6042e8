#pragma once

namespace keel {

/// Whether a pointer from outside keel is known to lie in the memory of the selected GPU.
bool is_gpu_memory(const void* pointer);

}  // namespace keel
