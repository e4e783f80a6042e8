#include "keel/runtime/threads.hpp"

#include <omp.h>

#include <atomic>
#include <exception>

namespace keel {

int host_threads() { return omp_get_max_threads(); }

void for_each_on_host(Index count, const std::function<void(Index, int)>& work) {
  std::atomic<Index> failed = count;
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (Index item = 0; item < count; ++item) {
    try {
      if (item < failed) work(item, omp_get_thread_num());
    } catch (...) {
#pragma omp critical
      if (item < failed) {
        failed = item;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace keel
